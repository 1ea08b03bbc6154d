/*
 * A reload has three stages. A worker reads the files and asks DNS; the loop puts all of the result
 * into force or none of it; and an order goes to the nodes. Requests that come during a reading
 * share the next, since the files may have changed after it began.
 */
#include "ctl/daemon/reload.h"

#include "base/io/worker.h"
#include "base/log.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/settings.h"

struct reloader {
	struct controller *controller;
	struct worker *worker;
	struct reload *reading, *next; /* or NULL */
	bool stopping;
};

/* It outlives the call if the caller hangs up. */
struct waiter {
	struct list_item item;
	struct call *call;
};

struct reload {
	struct reloader *reloader;
	struct list waiters;
	struct worker_task task;

	/* The worker's, until it is done. The first two are NULL after an error. */
	struct conf *conf;
	struct directory *directory;
	struct strings file_warnings;
	struct strings warnings, errors; /* for the callers */
};

static void reload_destroy(struct reload *reload)
{
	if (!reload)
		return;
	LIST_FOR_EACH(struct waiter, waiter, &reload->waiters, item)
		free(waiter);
	directory_destroy(reload->directory);
	conf_destroy(reload->conf);
	strings_release(&reload->file_warnings);
	strings_release(&reload->warnings);
	strings_release(&reload->errors);
	free(reload);
}

static void hear(void *owner, enum conf_severity severity, const char *message)
{
	struct reload *reload = owner;

	if (severity != CONF_NOTE)
		strings_add(severity == CONF_ERROR ? &reload->errors : &reload->file_warnings,
			    xstrdup(message));
}

/* Only a reload replaces what this reads of the controller, so the worker may. */
static void read_files(struct worker_task *task)
{
	struct reload *reload = CONTAINER_OF(task, struct reload, task);
	const struct controller *controller = reload->reloader->controller;
	const struct conf_listener listener = {hear, reload};
	AUTO(conf) conf = NULL;
	int result = conf_load(controller->conf->path, CONF_WITH_TOPOLOGY, &listener, &conf, NULL)
			     ?: conf_check_succession(controller->conf, conf, &listener, NULL);

	settings_sift_warnings(controller, &reload->file_warnings, &reload->warnings);
	if (result < 0)
		return;
	reload->directory = directory_create(conf, controller->directory, &reload->warnings);
	reload->conf = TAKE(conf);
}

static void conclude(struct reload *reload, bool applied)
{
	Yh__Reconfigured outcome = YH__RECONFIGURED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	for (size_t i = 0; i < reload->warnings.count; i++)
		log_warning("%s", reload->warnings.items[i]);
	for (size_t i = 0; i < reload->errors.count; i++)
		log_error("%s", reload->errors.items[i]);
	if (!applied)
		log_error("the old configuration stays");
	outcome.applied = applied;
	outcome.warnings = reload->warnings.items;
	outcome.n_warnings = reload->warnings.count;
	outcome.errors = reload->errors.items;
	outcome.n_errors = reload->errors.count;
	reply.body_case = YH__REPLY__BODY_RECONFIGURED;
	reply.reconfigured = &outcome;
	/* It may have ended jobs. */
	LIST_FOR_EACH(struct waiter, waiter, &reload->waiters, item)
		if (waiter->call)
			call_reply_when_committed(waiter->call, &reply);
	controller_core(reload->reloader->controller);
	reload_destroy(reload);
}

static void warn_of_silence(struct reload *reload)
{
	const struct core *core = reload->reloader->controller->core;
	AUTO(bitmap) silent = bitmap_create(core->conf->node_count);

	for (uint32_t i = 0; i < core->conf->node_count; i++)
		if (core->nodes[i].silent)
			bitmap_set(silent, i);
	if (!bitmap_count(silent))
		return;
	AUTO_FREE char *names = conf_format_nodes(core->conf, silent);

	strings_add(&reload->warnings,
		    xasprintf("no answer from %s; a node that returns is told then", names));
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	struct reload *reload = owner;

	if (!receipt) {
		reload_destroy(reload);
		return;
	}
	for (size_t i = 0; i < receipt->failures.count; i++)
		strings_add(&reload->errors, xstrdup(receipt->failures.items[i]));
	warn_of_silence(reload);
	conclude(reload, true);
}

static int apply(struct reload *reload)
{
	struct controller *controller = reload->reloader->controller;
	AUTO_RANGESET struct rangeset ended = {0};
	struct error error;
	int result = core_reconfigure(controller_core(controller), reload->conf, &ended, &error);

	if (result < 0) {
		strings_add(&reload->errors, xasprintf("%s: %s", reload->conf->path, error.text));
		return result;
	}
	settings_replace(controller, TAKE(reload->conf), TAKE(reload->directory),
			 &reload->warnings);
	strings_release(&controller->warnings);
	controller->warnings = reload->file_warnings;
	reload->file_warnings = (struct strings){0};
	log_info("reconfigured: TreeWidth=%u", controller->conf->tree_width);
	if (ended.count) {
		AUTO_FREE char *ids = rangeset_format(&ended);

		strings_add(&reload->warnings,
			    xasprintf("waiting jobs that can no longer run have failed: %s", ids));
	}
	return 0;
}

static void tell_nodes(struct reload *reload)
{
	struct controller *controller = reload->reloader->controller;
	struct order *order = core_order_reload(controller_core(controller));

	if (order)
		courier_send_with_receipt(controller->courier, order, on_receipt, reload);
	else
		on_receipt(reload, &(struct receipt){0});
}

static void start_next(struct reloader *reloader)
{
	if (reloader->reading || !reloader->next)
		return;
	reloader->reading = TAKE(reloader->next);
	worker_submit(reloader->worker, &reloader->reading->task);
}

static void on_read(struct worker_task *task)
{
	struct reloader *reloader = CONTAINER_OF(task, struct reload, task)->reloader;

	if (reloader->stopping)
		return;
	struct reload *reload = TAKE(reloader->reading);

	if (reload->conf && apply(reload) == 0)
		tell_nodes(reload);
	else
		conclude(reload, false);
	start_next(reloader);
}

void reloader_request(struct reloader *reloader, struct call *call)
{
	if (!reloader->next) {
		reloader->next = NEW(struct reload);
		reloader->next->reloader = reloader;
		reloader->next->task = (struct worker_task){.work = read_files, .done = on_read};
	}
	if (call) {
		struct waiter *waiter = NEW(struct waiter);

		call_watch(call, &waiter->call);
		list_append(&reloader->next->waiters, &waiter->item);
	}
	start_next(reloader);
}

struct reloader *reloader_create(struct controller *controller)
{
	struct reloader *reloader = NEW(struct reloader);

	reloader->controller = controller;
	reloader->worker = worker_create(controller->loop);
	return reloader;
}

void reloader_destroy(struct reloader *reloader)
{
	if (!reloader)
		return;
	reloader->stopping = true;
	worker_destroy(reloader->worker);
	reload_destroy(reloader->reading);
	reload_destroy(reloader->next);
	free(reloader);
}
