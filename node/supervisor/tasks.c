/* The node's tasks as processes. */
#include "node/supervisor/tasks.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "node/reaper.h"
#include "node/supervisor/plugins.h"
#include "node/supervisor/volley.h"
#include "node/usage/roll.h"
#include "wire/message.h"

/* Between slices, the loop serves the tree. */
enum { SPAWNS_PER_SLICE = 16 };
/* A step shorter than this never wakes to note that its tasks have started. */
#define SETTLING_TIME (250 * MILLISECOND)
/* But yhd shields us from the OOM killer only then, which must be before they can fill a limit. */
#define FILLED_PER_MILLISECOND (16 * MIB)
/* What tasks leave behind gets this long to end by itself: it may be a `tee` with their output. */
#define LEFTOVER_GRACE SECOND
/* Between SIGTSTP and SIGSTOP, for a program that has something to do before it is suspended. */
#define SUSPENSION_GRACE SECOND

struct task {
	pid_t pid; /* its own or its epilog's, while that runs */
	struct recipe *recipe;
	struct roll_line line;
	bool in_epilog; /* or past it */
	bool warned;
};

struct tasks {
	const struct step *step;
	const struct task_cgroup *cgroup;
	const struct tasks_handlers *handlers;
	void *owner;
	struct recipes *recipes;

	struct task *each;
	uint32_t spawned, exited;
	/* Children hold this pipe's writing end until exec, so EOF says that all are past that. */
	int barrier[2];
	struct loop_op barrier_op;
	struct loop_timer spawning, settling, grace, leftovers, stopping;
	uint32_t switches; /* as in the latest SignalOrder */
	int ending;	   /* by this signal, or 0 */
	bool started, lasted, killing, cleared;
};

static void warn_of_directory(struct tasks *tasks, uint32_t index)
{
	struct task *task = &tasks->each[index];
	const struct spawn *spawn = task->recipe ? &task->recipe->spawn : NULL;
	struct error text;

	if (!spawn || !spawn->outcome || !spawn->outcome->directory_error || task->warned)
		return;
	task->warned = true;
	error_set(&text, "cannot enter the working directory %s: %s; running in %s",
		  spawn->directory, strerror(spawn->outcome->directory_error),
		  spawn->fallback_directory);
	step_warn(tasks->step, index, text.text);
}

static void note_started(struct tasks *tasks)
{
	if (tasks->started)
		return;
	tasks->started = true;
	loop_cancel(tasks->step->loop, &tasks->barrier_op);
	for (uint32_t index = 0; index < tasks->spawned; index++)
		warn_of_directory(tasks, index);
	tasks->handlers->started(tasks->owner);
}

static void on_barrier(void *owner, int result UNUSED)
{
	struct tasks *tasks = owner;

	note_started(tasks);
	if (tasks->lasted)
		tasks->handlers->settled(tasks->owner);
}

static void await_barrier(struct tasks *tasks)
{
	if (tasks->started || tasks->barrier[0] < 0)
		on_barrier(tasks, 0);
	else if (!loop_op_is_active(&tasks->barrier_op))
		loop_await_readable(tasks->step->loop, &tasks->barrier_op, tasks->barrier[0],
				    on_barrier, tasks);
}

static void on_lasted(void *owner)
{
	struct tasks *tasks = owner;

	tasks->lasted = true;
	await_barrier(tasks);
}

/* Starts `recipe` as the task's process, in place of any that has ended. NULL starts none. */
static pid_t follow(struct tasks *tasks, struct task *task, struct recipe *recipe)
{
	recipe_destroy(task->recipe);
	task->recipe = recipe;
	if (recipe)
		recipe->spawn.cgroup = tasks->cgroup->tasks;
	task->pid = recipe ? spawn_start(&recipe->spawn) : 0;
	return task->pid;
}

static void update_roll(struct tasks *tasks, uint32_t index)
{
	struct roll_line *line = &tasks->each[index].line;

	line->rank = tasks->step->ranks[index];
	roll_write_task(tasks->step->roll, index, line);
}

/* A task counts as gone when its epilog is. */
static void record_exit(struct tasks *tasks, uint32_t index, int wait_status, char *not_started)
{
	struct task *task = &tasks->each[index];
	bool wants_epilog = task->pid > 0 && !not_started && !tasks->killing;
	Yh__Outcome outcome = YH__OUTCOME__INIT;

	warn_of_directory(tasks, index);
	if (tasks->step->plugins && task->pid > 0)
		plugins_run(tasks->step->plugins, PLUGIN_TASK_EXIT,
			    &(struct plugin_task){index, task->pid, wait_status}, NULL);
	task->in_epilog = true;
	task->line.has_exited = true;
	update_roll(tasks, index);
	if (follow(tasks, task, wants_epilog ? recipe_for_epilog(tasks->recipes, index) : NULL) <=
	    0)
		tasks->exited++;
	outcome.wait_status = wait_status;
	outcome.not_started = not_started;
	outcome.has_ended_by_step = outcome.ended_by_step = tasks->ending != 0;
	tasks->handlers->exited(tasks->owner, index, &outcome);
}

static char *describe_failure(const struct spawn *spawn)
{
	const char *cause = spawn->outcome->failure ? strerror(spawn->outcome->error) : NULL;

	switch (spawn->outcome->failure) {
	case SPAWN_NO_PROGRAM:
		return xasprintf("execve(): %s: %s", spawn->arguments[0], cause);
	case SPAWN_NO_DIRECTORY:
		return xasprintf("cannot enter the working directory %s: %s", spawn->directory,
				 cause);
	case SPAWN_NO_CPUS:
		return xasprintf("cannot bind the task to its CPUs: %s", cause);
	case SPAWN_NO_MEMORY:
		return xasprintf("cannot use the NUMA nodes that --mem-bind names: %s", cause);
	case SPAWN_REFUSED:
		return xstrdup("a SPANK plugin has refused it");
	case SPAWN_NO_SETUP:
		return xasprintf("cannot set up the process: %s", cause);
	default:
		return NULL;
	}
}

static void kill_all(void *owner)
{
	struct tasks *tasks = owner;

	if (!tasks->killing)
		task_cgroup_kill(tasks->cgroup);
	tasks->killing = true;
	reaper_kill_children(NULL, NULL);
}

static void note_cleared(struct tasks *tasks)
{
	tasks->cleared = true;
	loop_timer_stop(tasks->step->loop, &tasks->settling);
	loop_timer_stop(tasks->step->loop, &tasks->grace);
	loop_timer_stop(tasks->step->loop, &tasks->leftovers);
	loop_timer_stop(tasks->step->loop, &tasks->stopping);
	note_started(tasks);
	if (tasks->step->plugins)
		step_plugins_leave(tasks->step);
	tasks->handlers->cleared(tasks->owner);
}

static void reap_one(struct tasks *tasks, pid_t pid, int wait_status, const struct rusage *usage)
{
	uint32_t index = 0;

	while (index < tasks->spawned && tasks->each[index].pid != pid)
		index++;
	if (index == tasks->spawned) { /* an orphan, which counts with the first task */
		roll_add_reaped(&tasks->each[0].line, usage);
		update_roll(tasks, 0);
		return;
	}
	struct task *task = &tasks->each[index];
	AUTO_FREE char *not_started = describe_failure(&task->recipe->spawn);

	roll_add_reaped(&task->line, usage);
	if (!task->in_epilog) {
		record_exit(tasks, index, wait_status, not_started);
		return;
	}
	update_roll(tasks, index);
	if (wait_status && !tasks->ending)
		step_warn(tasks->step, index, "its task epilog failed");
	follow(tasks, task, NULL);
	tasks->exited++;
}

/* We are a subreaper, so when we have no child, no descendant is left either. */
void tasks_reap(struct tasks *tasks)
{
	int wait_status;
	struct rusage usage;
	pid_t pid;

	while ((pid = wait4(-1, &wait_status, WNOHANG | __WALL, &usage)) > 0)
		reap_one(tasks, pid, wait_status, &usage);
	bool all_exited = tasks->exited == tasks->step->task_count;

	if (pid < 0 && all_exited && !tasks->cleared)
		note_cleared(tasks);
	else if (pid == 0 && tasks->killing)
		kill_all(tasks);
	else if (pid == 0 && all_exited && !loop_timer_is_active(&tasks->leftovers))
		loop_timer_start(tasks->step->loop, &tasks->leftovers, LEFTOVER_GRACE, kill_all,
				 tasks);
}

static void spawn_one(struct tasks *tasks, uint32_t index)
{
	struct task_fds fds = {{-1, -1, -1}, -1, false};
	struct error error;
	int result = tasks->handlers->connect(tasks->owner, index, &fds, &error);

	if (tasks->step->plugins)
		step_plugins_connect(tasks->step);
	if (result == 0)
		result = recipes_check(tasks->recipes, &error);
	if (result == 0) {
		result = follow(tasks, &tasks->each[index],
				recipe_for_task(tasks->recipes, index, &fds));
		if (result < 0)
			error_set(&error, "cannot start a process: %s", strerror(-result));
	}
	for (size_t i = 0; i < ARRAY_SIZE(fds.stdio); i++)
		close_fd(&fds.stdio[i]);
	close_fd(&fds.pmi);
	if (result < 0) {
		record_exit(tasks, index, W_EXITCODE(EXIT_FAILURE, 0), error.text);
		return;
	}
	tasks->each[index].line.pid = tasks->each[index].pid;
	update_roll(tasks, index);
	if (tasks->step->plugins)
		plugins_run(tasks->step->plugins, PLUGIN_TASK_POST_FORK,
			    &(struct plugin_task){index, tasks->each[index].pid, 0}, NULL);
}

static int64_t settling_time(const struct step *step)
{
	int64_t filling = (int64_t)(step->memory_limit / FILLED_PER_MILLISECOND) * MILLISECOND;

	return step->memory_limit ? MIN(filling, SETTLING_TIME) : SETTLING_TIME;
}

static void spawn_slice(void *owner)
{
	struct tasks *tasks = owner;
	const struct step *step = tasks->step;

	for (int i = 0; i < SPAWNS_PER_SLICE && tasks->spawned < step->task_count; i++) {
		uint32_t index = tasks->spawned++;

		if (tasks->ending)
			record_exit(tasks, index, W_EXITCODE(0, tasks->ending), NULL);
		else
			spawn_one(tasks, index);
	}
	if (tasks->spawned < step->task_count) {
		loop_timer_start(step->loop, &tasks->spawning, 0, spawn_slice, tasks);
		return;
	}
	close_fd(&tasks->barrier[1]);
	loop_timer_start(step->loop, &tasks->settling, settling_time(step), on_lasted, tasks);
	if (step->launch->timing)
		await_barrier(tasks);
	if (tasks->exited == step->task_count)
		tasks_reap(tasks);
}

void tasks_start(struct tasks *tasks)
{
	if (tasks->recipes)
		return;
	tasks->recipes = recipes_create(tasks->step);
	loop_timer_start(tasks->step->loop, &tasks->spawning, 0, spawn_slice, tasks);
}

/* An epilog is there to clear up after a signal, and a task may need the server to do so. */
static struct volley aim(const struct tasks *tasks)
{
	struct volley volley = {.cgroup = tasks->cgroup};

	for (const struct task *task = tasks->each; task < tasks->each + tasks->spawned; task++) {
		if (task->pid > 0)
			rangeset_add(task->in_epilog ? &volley.spared : &volley.tasks, task->pid);
	}
	rangeset_add(&volley.spared, tasks->handlers->server(tasks->owner));
	return volley;
}

void tasks_signal(struct tasks *tasks, int number)
{
	AUTO_VOLLEY struct volley volley = aim(tasks);

	volley_send(&volley, number);
}

void tasks_signal_alone(struct tasks *tasks, int number)
{
	AUTO_VOLLEY struct volley volley = aim(tasks);

	RANGESET_FOR_EACH(task, &volley.tasks)
		kill((pid_t)task, number);
}

static void stop_all(void *owner)
{
	struct tasks *tasks = owner;

	if (!tasks->ending)
		tasks_signal(tasks, SIGSTOP);
}

void tasks_switch(struct tasks *tasks, uint32_t switches)
{
	bool was_suspended = tasks->switches % 2;

	if (switches < tasks->switches || tasks->ending || tasks->cleared)
		return;
	tasks->switches = switches;
	if (switches % 2 == 0) {
		loop_timer_stop(tasks->step->loop, &tasks->stopping);
		if (was_suspended)
			tasks_signal(tasks, SIGCONT);
	} else if (!loop_timer_is_active(&tasks->stopping)) {
		if (!was_suspended)
			tasks_signal(tasks, SIGTSTP);
		loop_timer_start(tasks->step->loop, &tasks->stopping, SUSPENSION_GRACE, stop_all,
				 tasks);
	}
}

void tasks_end(struct tasks *tasks, int number, int64_t grace)
{
	if (tasks->cleared)
		return;
	tasks_reap(tasks); /* those that have exited already did so of their own accord */
	if (tasks->cleared)
		return;
	tasks->ending = number ?: SIGKILL;
	tasks_start(tasks); /* if they never were, each is now noted as ended by it */
	if (number == SIGKILL) {
		kill_all(tasks);
		return;
	}
	AUTO_VOLLEY struct volley volley = aim(tasks);

	volley_send_last(&volley, number);
	if (!loop_timer_is_active(&tasks->grace))
		loop_timer_start(tasks->step->loop, &tasks->grace, grace, kill_all, tasks);
}

struct tasks *tasks_create(const struct step *step, const struct task_cgroup *cgroup,
			   const struct tasks_handlers *handlers, void *owner)
{
	struct tasks *tasks = NEW(struct tasks);

	*tasks = (struct tasks){
		.step = step,
		.cgroup = cgroup,
		.handlers = handlers,
		.owner = owner,
		.each = xcalloc(step->task_count, sizeof(struct task)),
	};
	umask(step->launch->umask);
	if (pipe2(tasks->barrier, O_CLOEXEC) < 0) /* then no task will get its pipes either */
		tasks->barrier[0] = tasks->barrier[1] = -1;
	return tasks;
}

void tasks_destroy(struct tasks *tasks)
{
	if (!tasks)
		return;
	close_fd(&tasks->barrier[0]);
	for (uint32_t index = 0; index < tasks->spawned; index++)
		recipe_destroy(tasks->each[index].recipe);
	recipes_destroy(tasks->recipes);
	free(tasks->each);
	free(tasks);
}
