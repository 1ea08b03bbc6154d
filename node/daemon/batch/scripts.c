/* A list in memory, and a file to which each change is appended. */
#include "node/daemon/batch/scripts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/daemon/life/health.h"
#include "wire/frame.h"

/* Anyone may pass through, and only a job's user can read its file. */
#define DIRECTORY "scripts"
#define LIST DIRECTORY "/list"
#define ENTRY_LIMIT (16 * KIB)
enum { APPENDS_PER_REWRITE = 4096 };

struct script *scripts_find(const struct node *node, const Yh__LedgerEntry *job)
{
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item)
		if (ledger_same_job(&script->step, job))
			return script;
	return NULL;
}

char *scripts_path(const struct node *node, const Yh__LedgerEntry *step)
{
	return xasprintf("%s/" DIRECTORY "/slurm_script.%u.%u.%04" PRIx64, node->spool, step->job,
			 step->run, step->issuer & UINT16_MAX);
}

static struct script *remember(struct node *node, const Yh__LedgerEntry *step)
{
	struct script *script = NEW(struct script);

	script->node = node;
	yh__ledger_entry__init(&script->step);
	script->step.issuer = step->issuer;
	script->step.job = step->job;
	script->step.run = step->run;
	MESSAGE_SET(&script->step, step, YH__STEP_NUMBER__BATCH_STEP);
	list_append(&node->scripts.all, &script->item);
	return script;
}

static void forget(struct script *script)
{
	list_remove(&script->node->scripts.all, &script->item);
	message_free(script->end);
	free(script);
}

static void describe(struct script *script, bool is_settled, struct buffer *frames)
{
	Yh__ScriptEntry entry = YH__SCRIPT_ENTRY__INIT;

	entry.step = &script->step;
	entry.end = is_settled ? NULL : script->end;
	entry.has_is_settled = entry.is_settled = is_settled;
	frame_write(frames, NULL, &entry, (struct bytes){0});
}

static int rewrite(struct script_list *list)
{
	AUTO_BUFFER struct buffer frames = {0};

	LIST_FOR_EACH(struct script, script, &list->all, item)
		describe(script, false, &frames);
	close_fd(&list->fd);
	list->appends = 0;
	list->fd = open(LIST ".new", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
	int result = list->fd < 0 ? -errno : file_write_all(list->fd, buffer_bytes(&frames));

	return result == 0 && rename(LIST ".new", LIST) < 0 ? -errno : result;
}

/* `frame` says what has just changed in memory. */
static int save(struct node *node, const struct buffer *frame, struct error *error)
{
	struct script_list *list = &node->scripts;
	int result = list->fd < 0 || ++list->appends > APPENDS_PER_REWRITE
			     ? rewrite(list)
			     : file_write_all(list->fd, buffer_bytes(frame));

	if (result == 0)
		return 0;
	close_fd(&list->fd);
	health_note_write(node, result);
	return FAIL(error, -result, "cannot write in SlurmdSpoolDir: %s", strerror(-result));
}

int scripts_add(struct node *node, const Yh__LedgerEntry *step, struct error *error)
{
	AUTO_BUFFER struct buffer frame = {0};

	describe(remember(node, step), false, &frame);
	return save(node, &frame, error);
}

static void note_end(struct node *node, const Yh__LedgerEntry *step, const Yh__ScriptEnd *end)
{
	struct script *script = scripts_find(node, step);
	AUTO_BUFFER struct buffer frame = {0};
	struct error error;

	if (!script || script->end)
		return;
	script->end = message_copy(end);
	describe(script, false, &frame);
	if (save(node, &frame, &error) < 0)
		log_error("the end of job %u would not outlast a restart: %s", step->job,
			  error.text);
	if (end->why)
		log_info("job %u: %s", step->job, end->why);
}

void scripts_fail(struct node *node, const Yh__LedgerEntry *step, Yh__ScriptEnd__Kind kind,
		  const char *why)
{
	Yh__ScriptEnd end = YH__SCRIPT_END__INIT;

	end.kind = kind;
	end.wait_status = kind == YH__SCRIPT_END__KIND__UNSUPERVISED ? W_EXITCODE(0, SIGKILL)
								     : W_EXITCODE(EXIT_FAILURE, 0);
	end.time = clock_wall();
	end.why = (char *)why;
	note_end(node, step, &end);
}

/*
 * A supervisor makes the script's file before anything else. Without one, an earlier yhd died
 * before it had handed the launch over, and the controller's next attempt is as good as a first.
 */
static void note_loss(struct node *node, const Yh__LedgerEntry *step)
{
	struct script *script = scripts_find(node, step);

	if (!script || script->end)
		return;
	AUTO_FREE char *path = scripts_path(node, step);

	if (script->is_inherited && access(path, F_OK) < 0 && errno == ENOENT)
		scripts_settle(node, script);
	else
		scripts_fail(node, step, YH__SCRIPT_END__KIND__UNSUPERVISED,
			     "its supervisor has died");
}

void scripts_review(struct node *node, const struct slot *slot)
{
	if (!step_is_script(&slot->step))
		return;
	if (slot->script_end && slot->script_end->kind == YH__SCRIPT_END__KIND__NODE_FAILED)
		health_note_write(node,
				  -ENOSPC); /* nothing else is a supervisor's cause for that */
	if (slot->script_end)
		note_end(node, &slot->step, slot->script_end);
	else if (slot->gone && slot->failure)
		scripts_fail(node, &slot->step, YH__SCRIPT_END__KIND__NODE_FAILED, slot->failure);
	else if (slot->gone)
		note_loss(node, &slot->step);
}

static struct slot *find_slot(const struct node *node, const Yh__LedgerEntry *job)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item)
		if (step_is_script(&slot->step) && ledger_same_job(&slot->step, job))
			return slot;
	return NULL;
}

void scripts_bid_farewell(struct node *node, const Yh__LedgerEntry *job, char *farewell)
{
	struct slot *slot = find_slot(node, job);
	Yh__SignalOrder order = YH__SIGNAL_ORDER__INIT;

	order.message = farewell;
	if (slot && !slot->ending)
		slot_signal(slot, &order);
}

void scripts_settle(struct node *node, struct script *script)
{
	AUTO_FREE char *path = scripts_path(node, &script->step);
	AUTO_BUFFER struct buffer frame = {0};

	unlink(path);
	describe(script, true, &frame);
	forget(script);
	save(node, &frame, NULL); /* if this is lost, the end is reported once more */
}

static void take_entry(struct node *node, Yh__ScriptEntry *entry)
{
	struct script *script = scripts_find(node, entry->step) ?: remember(node, entry->step);

	script->is_inherited = true;
	script->end = script->end ?: TAKE(entry->end);
	if (entry->is_settled)
		forget(script);
}

int scripts_recover(struct node *node, struct error *error)
{
	AUTO_BUFFER struct buffer contents = {0};
	int result = file_make_directories(DIRECTORY, 0711, error);
	struct frame frame;

	if (result < 0)
		return result;
	result = file_read(AT_FDCWD, LIST, SIZE_MAX, &contents);
	if (result < 0 && result != -ENOENT)
		return FAIL(error, -result, "cannot read " LIST ": %s", strerror(-result));
	while (frame_take(&contents, ENTRY_LIMIT, &frame) > 0) {
		AUTO_MESSAGE Yh__ScriptEntry *entry =
			frame_open(&frame, NULL, &yh__script_entry__descriptor);

		if (entry)
			take_entry(node, entry);
	}
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item)
		if (!script->end && !find_slot(node, &script->step))
			note_loss(node, &script->step);
	return 0;
}

void scripts_release(struct node *node)
{
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item)
		forget(script);
	close_fd(&node->scripts.fd);
}
