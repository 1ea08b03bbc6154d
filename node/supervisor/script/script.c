/*
 * The script is a step of one task, with files for its stdio and no PMI. If its link breaks before
 * it has come, we wait for the controller to call again, however long that takes. Once it has ended
 * we stay until yhd has noted how, and so that outlasts a yhd that is away.
 */
#include "node/supervisor/script/script.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "node/supervisor/script/brief.h"
#include "node/supervisor/script/files.h"
#include "node/supervisor/tasks.h"
#include "node/supervisor/tokens.h"
#include "wire/message.h"

#define END(kind) YH__SCRIPT_END__KIND__##kind

struct script {
	struct member_context context;
	const Yh__Parcel__Handover *handover;
	struct tree *link; /* or NULL */
	int file;

	struct brief brief;
	struct step step;
	struct script_files files;
	struct tasks *tasks; /* once the script has come */
	struct tokens signals;
	Yh__ScriptEnd end;
	bool awaits_leave, is_settled, is_over, is_dismissed;
};

int script_make_file(const Yh__Parcel__Handover *handover, struct error *error)
{
	const Yh__Identity *user = handover->credential->identity;

	unlink(handover->script);
	AUTO_CLOSE int file = open(handover->script, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);

	if (file < 0 || (geteuid() == 0 && fchown(file, user->uid, user->gid) < 0))
		return FAIL_ERRNO(error, "cannot make %s", handover->script);
	return take_fd(&file);
}

static void tell_owner(struct script *script)
{
	script->context.changed(script->context.owner);
}

static void note_failure(struct script *script, Yh__ScriptEnd__Kind kind, const char *why)
{
	if (script->end.why)
		return;
	script->end.kind = kind;
	script->end.why = xstrdup(why);
	script->end.wait_status = W_EXITCODE(EXIT_FAILURE, 0);
	script->end.time = clock_wall();
}

/* For a script that has no process. */
static void give_up(struct script *script, Yh__ScriptEnd__Kind kind, const char *why)
{
	note_failure(script, kind, why);
	script->is_over = true;
	tell_owner(script);
}

static void warn(void *owner, const char *text)
{
	files_complain(&((struct script *)owner)->files, text);
}

static void on_killed_for_memory(void *owner, const char *text)
{
	const struct step *step = &((struct script *)owner)->step;
	AUTO_FREE char *line = xasprintf("Job %u exceeded its memory limit on %s. %s",
					 step->credential->id->job, step->setup->node, text);

	warn(owner, line);
}

static int connect_task(void *owner, uint32_t task UNUSED, struct task_fds *fds,
			struct error *error)
{
	struct script *script = owner;

	return files_open(&script->files, &script->brief, &script->step, fds, error);
}

static void on_started(void *owner UNUSED)
{
}

static void on_settled(void *owner)
{
	struct script *script = owner;

	script->is_settled = true;
	tell_owner(script);
}

static void on_exited(void *owner, uint32_t task UNUSED, const Yh__Outcome *outcome)
{
	struct script *script = owner;

	if (outcome->not_started) {
		AUTO_FREE char *why = brief_explain(&script->brief, outcome->not_started);

		warn(script, why);
		note_failure(script, END(NOT_STARTED), why);
		return;
	}
	script->end.wait_status = outcome->wait_status;
	script->end.time = clock_wall();
	MESSAGE_SET(&script->end, was_ended, outcome->ended_by_step);
}

static void on_cleared(void *owner)
{
	struct script *script = owner;

	oom_check(script->context.oom);
	files_close(&script->files);
	script->is_over = true;
	tell_owner(script);
}

static pid_t find_server(void *owner UNUSED)
{
	return 0;
}

/* It takes both the script and yhd's leave, which come in either order. */
static void proceed(struct script *script)
{
	if (script->tasks && !script->awaits_leave && !script->is_over)
		tasks_start(script->tasks);
}

static void receive(struct script *script, struct bytes payload)
{
	static const struct tasks_handlers handlers = {
		.connect = connect_task,
		.started = on_started,
		.settled = on_settled,
		.exited = on_exited,
		.cleared = on_cleared,
		.server = find_server,
	};
	AUTO_CLOSE int file = take_fd(&script->file); /* which cannot be run while it is open */

	if (!brief_read(&script->brief, payload, script->handover->script, &script->step)) {
		give_up(script, END(NOT_STARTED), "its launch request is malformed");
		return;
	}
	int result = file_write_all(file, field_bytes(script->brief.launch->script));

	if (result < 0) {
		AUTO_FREE char *why = xasprintf("cannot write %s: %s", script->handover->script,
						strerror(-result));

		give_up(script, result == -ENOSPC ? END(NODE_FAILED) : END(NOT_STARTED), why);
		return;
	}
	oom_watch(script->context.oom, on_killed_for_memory, script);
	script->tasks = tasks_create(&script->step, script->context.cgroup, &handlers, script);
	proceed(script);
}

static void on_payload(void *owner, struct bytes payload)
{
	struct script *script = owner;

	tree_finish(script->link, YH__SCRIPT_GATHER__SCRIPT_RECEIVED, TREE_PROMPT);
	if (!script->tasks && !script->is_over)
		receive(script, payload);
}

static void hang_up(void *owner)
{
	struct script *script = owner;

	tree_destroy(TAKE(script->link));
}

void script_take_link(struct script *script, const Yh__Parcel__Handover *handover,
		      struct stream *parent)
{
	static const struct tree_handlers handlers = {.started = on_payload, .ended = hang_up};
	struct tree_setup setup = {
		.loop = script->context.loop,
		.cipher = handover->opening->cipher,
		.handlers = &handlers,
		.owner = script,
	};

	hang_up(script);
	key_from_field(&setup.key, handover->key);
	script->link = tree_create_member(&setup, handover->opening, parent,
					  script->context.setup->patience);
}

static void dismiss(struct script *script, int number, int64_t grace)
{
	if (script->is_dismissed && number != SIGKILL)
		return;
	script->is_dismissed = true;
	if (script->tasks && !script->is_over)
		tasks_end(script->tasks, number, grace);
	else if (!script->is_over)
		give_up(script, END(NOT_STARTED), "it was ended before its script had come");
	tell_owner(script);
}

static void take_leave(struct script *script, const Yh__Parcel__Leave *leave)
{
	if (!script->awaits_leave || script->is_dismissed)
		return;
	script->awaits_leave = false;
	if (leave->refusal)
		give_up(script, END(PROLOG_FAILED), leave->refusal);
	proceed(script);
}

static void take_order(struct script *script, const Yh__SignalOrder *order)
{
	if (!script->tasks || script->is_over ||
	    (order->token.len && !order->switches &&
	     !tokens_admit(&script->signals, field_bytes(order->token))))
		return;
	if (order->switches)
		tasks_switch(script->tasks, order->switches);
	else if (order->message && order->is_notification)
		files_notify(&script->files, script->context.setup->node, order->message);
	else if (order->message)
		warn(script, order->message);
	else if (order->has_step)
		tasks_signal_alone(script->tasks, (int)order->number);
	else if (order->with_script)
		tasks_signal(script->tasks, (int)order->number);
}

void script_obey(struct script *script, const Yh__Parcel *parcel)
{
	if (parcel->body_case == YH__PARCEL__BODY_LEAVE)
		take_leave(script, parcel->leave);
	else if (parcel->body_case == YH__PARCEL__BODY_SIGNAL)
		take_order(script, parcel->signal);
	else if (parcel->body_case == YH__PARCEL__BODY_KILL)
		dismiss(script, SIGKILL, 0);
	else if (parcel->body_case == YH__PARCEL__BODY_TERMINATE)
		script_take_signal(script, SIGTERM);
}

void script_take_signal(struct script *script, int number)
{
	if (number != SIGCHLD)
		dismiss(script, SIGTERM, script->context.setup->kill_wait);
	else if (script->tasks)
		tasks_reap(script->tasks);
}

void script_describe(struct script *script, Yh__Parcel__Status *status)
{
	status->settled = script->is_settled;
	status->clear = script->is_over;
	status->script_end = script->is_over ? &script->end : NULL;
}

bool script_is_done(const struct script *script)
{
	return script->is_over && script->is_dismissed;
}

struct script *script_create(const struct member_context *context,
			     const Yh__Parcel__Handover *handover, int file)
{
	struct script *script = NEW(struct script);

	script->context = *context;
	script->handover = handover;
	script->file = file;
	script->files = SCRIPT_FILES_INIT;
	script->awaits_leave = handover->awaits_leave;
	yh__script_end__init(&script->end);
	script->step = step_begin(context, handover);
	script->step.warn = warn;
	script->step.warn_owner = script;
	return script;
}

void script_destroy(struct script *script)
{
	if (!script)
		return;
	hang_up(script);
	tasks_destroy(script->tasks);
	files_close(&script->files);
	step_release(&script->step);
	brief_release(&script->brief);
	tokens_release(&script->signals);
	close_fd(&script->file);
	free(script->end.why);
	free(script);
}
