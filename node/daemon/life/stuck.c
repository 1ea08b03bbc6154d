/* A timer for each release that is under way, and what follows when one runs out. */
#include "node/daemon/life/stuck.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/io/hook.h"
#include "base/log.h"
#include "node/daemon/life/health.h"

enum { PROGRAM_TIMEOUT = 300 }; /* seconds */

struct watch {
	struct list_item item;
	struct node *node;
	Yh__LedgerEntry scope;
	struct loop_timer timer;
	char *reason;	   /* once it has run out, until the processes have gone */
	struct hook *hook; /* UnkillableStepProgram, while it runs */
};

static void destroy(struct watch *watch)
{
	list_remove(&watch->node->watches, &watch->item);
	loop_timer_stop(watch->node->loop, &watch->timer);
	hook_destroy(watch->hook);
	free(watch->reason);
	free(watch);
}

/* NULL where only the strays of a killed supervisor are left. */
static const struct slot *find_slot(const struct watch *watch)
{
	LIST_FOR_EACH(struct slot, slot, &watch->node->slots, item) {
		if (slot->step.has_step && !slot->clear &&
		    ledger_scope_covers(&watch->scope, &slot->step))
			return slot;
	}
	return NULL;
}

/* Without cgroups, what is left is a child of the nearest subreaper. */
static char *path_of_pids(const struct slot *slot)
{
	pid_t parent = slot && slot->pid ? slot->pid : getpid();

	return slot && slot->cgroup ? xasprintf("%s/tasks/cgroup.procs", slot->cgroup)
				    : xasprintf("/proc/%d/task/%d/children", parent, parent);
}

/* Not its command line: reading that takes a lock that such a process may hold. */
static void name_process(const struct slot *slot, struct buffer *text)
{
	AUTO_FREE char *list = path_of_pids(slot);
	AUTO_BUFFER struct buffer pids = {0}, name = {0};

	file_read(AT_FDCWD, list, SIZE_MAX, &pids);
	long pid = strtol(buffer_text(&pids), NULL, 10);
	AUTO_FREE char *path = xasprintf("/proc/%ld/comm", pid);

	if (file_read(AT_FDCWD, path, KIB, &name) == 0)
		buffer_printf(text, ", process %ld (%.*s)", pid,
			      (int)strcspn(buffer_text(&name), "\n"), buffer_text(&name));
}

static void on_program_done(void *owner, const char *failure)
{
	struct watch *watch = owner;

	watch->hook = NULL;
	if (failure)
		log_error("UnkillableStepProgram failed: %s", failure);
	stuck_review(watch->node);
}

static void run_program(struct watch *watch, const Yh__LedgerEntry *culprit)
{
	const char *program = watch->node->settings.life.unkillable_program;
	AUTO_STRINGS struct strings environment = {0};

	if (!program)
		return;
	health_begin_environment(watch->node, &environment, "unkillable_step");
	strings_add(&environment, xasprintf("SLURM_JOB_ID=%u", culprit->job));
	if (culprit->has_step)
		strings_add(&environment, xasprintf("SLURM_STEP_ID=%u", culprit->step));
	struct hook_plan plan = {program, NULL, environment.items, .timeout = PROGRAM_TIMEOUT};

	watch->hook = hook_start(watch->node->loop, &plan, on_program_done, watch);
}

static bool is_reported(const struct node *node, const char *reason)
{
	LIST_FOR_EACH(struct watch, watch, &node->watches, item) {
		if (watch->reason && strcmp(watch->reason, reason) == 0)
			return true;
	}
	return false;
}

static void on_timeout(void *owner)
{
	struct watch *watch = owner;
	const struct slot *slot = find_slot(watch);
	const Yh__LedgerEntry *culprit = slot ? &slot->step : &watch->scope;
	AUTO_BUFFER struct buffer text = {0};

	buffer_printf(&text, "Kill task failed: job %u", culprit->job);
	if (culprit->has_step)
		buffer_printf(&text, ", step %u", culprit->step);
	name_process(slot, &text);
	/* The end of a step and that of its job may both find it. */
	if (!is_reported(watch->node, buffer_text(&text))) {
		log_error("%s", buffer_text(&text));
		run_program(watch, culprit);
	}
	watch->reason = buffer_take_text(&text);
	watch->node->condition_changed(watch->node);
}

void stuck_watch(struct node *node, const Yh__LedgerEntry *scope)
{
	const struct node_settings *settings = &node->settings;

	if (steps_are_clear(node, scope))
		return;
	LIST_FOR_EACH(struct watch, watch, &node->watches, item) {
		if (watch->scope.has_step == scope->has_step &&
		    ledger_scope_covers(&watch->scope, scope))
			return;
	}
	struct watch *watch = NEW(struct watch);

	watch->node = node;
	watch->scope = *scope;
	list_append(&node->watches, &watch->item);
	loop_timer_start(node->loop, &watch->timer,
			 settings->kill_wait + settings->life.unkillable_timeout * SECOND,
			 on_timeout, watch);
}

void stuck_review(struct node *node)
{
	LIST_FOR_EACH(struct watch, watch, &node->watches, item) {
		if (!steps_are_clear(node, &watch->scope))
			continue;
		if (watch->reason) {
			log_info("the processes of job %u have gone at last", watch->scope.job);
			node->condition_changed(node);
		}
		free(TAKE(watch->reason));
		if (!watch->hook)
			destroy(watch);
	}
}

char *stuck_reason(const struct node *node)
{
	LIST_FOR_EACH(struct watch, watch, &node->watches, item) {
		if (watch->reason)
			return watch->reason;
	}
	return NULL;
}

bool stuck_has_hook(const struct node *node, pid_t pid)
{
	LIST_FOR_EACH(struct watch, watch, &node->watches, item) {
		if (hook_is_process(watch->hook, pid))
			return true;
	}
	return false;
}

void stuck_release(struct node *node)
{
	LIST_FOR_EACH(struct watch, watch, &node->watches, item)
		destroy(watch);
}
