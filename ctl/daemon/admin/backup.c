/*
 * yhcontrol backup. History is copied first, on its own thread. The live state follows before any
 * later commit, so it still has every annal that the copy of history lacks.
 */
#include <sys/stat.h>

#include "base/log.h"
#include "ctl/daemon/acct/ledger.h"
#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/committer.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/store/epoch.h"
#include "ctl/store/history.h"
#include "ctl/store/store.h"

/* It outlives the call if the caller hangs up. */
struct backup {
	struct controller *controller;
	struct call *call;
	char *directory;
	struct worker_task task;
	int result;
	struct error error;
};

static void conclude(struct worker_task *task)
{
	AUTO_FREE struct backup *backup = CONTAINER_OF(task, struct backup, task);
	Yh__Reply reply = YH__REPLY__INIT;

	backup->controller->is_backing_up = false;
	if (backup->result < 0) {
		error_prefix(&backup->error, "The backup in %s is unfinished", backup->directory);
		log_error("%s", backup->error.text);
	}
	if (backup->call && backup->result < 0)
		call_fail(backup->call, backup->result, backup->error.text);
	else if (backup->call)
		call_reply(backup->call, &reply);
	free(backup->directory);
}

static void copy_live_state(struct worker_task *task)
{
	struct backup *backup = CONTAINER_OF(task, struct backup, task);
	struct store *store = backup->controller->store;
	AUTO_FREE char *path = epoch_path(backup->directory, store_epoch(store));

	backup->result = backup->result
				 ?: store_copy(store, path, &backup->error)
				 ?: epoch_finish(backup->directory, store_epoch(store),
						 &backup->error);
}

static void on_history_copied(void *owner, const Yh__AccountingReply *reply UNUSED, int result,
			      const char *cause)
{
	struct backup *backup = owner;

	if (result < 0)
		backup->result = FAIL(&backup->error, -result, "%s", cause);
	backup->task = (struct worker_task){.work = copy_live_state, .done = conclude};
	committer_lend_thread(backup->controller->committer, &backup->task);
}

int handle_back_up(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const char *directory = request->back_up->directory;
	uint64_t epoch = store_epoch(controller->store);

	if (controller->is_backing_up)
		return FAIL(error, EBUSY, "Another backup is being made");
	if (*directory != '/')
		return FAIL(error, EINVAL, "A backup needs an absolute path");
	if (mkdir(directory, 0700) < 0)
		return FAIL_ERRNO(error, "The controller, as %s, cannot make the new directory %s",
				  controller->user, directory);
	int result = epoch_begin(directory, epoch, false, error);

	if (result < 0)
		return result;
	AUTO_FREE char *path = epoch_path(directory, epoch);
	AUTO_FREE char *history = xasprintf("%s/" HISTORY_NAME, path);
	struct backup *backup = NEW(struct backup);

	log_info("%s is backing the state up in %s", administrator_name(call), directory);
	controller->is_backing_up = true;
	backup->controller = controller;
	backup->directory = xstrdup(directory);
	call_watch(call, &backup->call);
	call_promise_answer(call);
	ledger_copy(controller->ledger, history, on_history_copied, backup);
	return 0;
}
