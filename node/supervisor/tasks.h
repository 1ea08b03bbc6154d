/* The node's tasks as processes: starting, signalling and reaping them, and all that they leave. */
#pragma once

#include "node/cgroup.h"
#include "node/supervisor/recipe.h"

struct tasks_handlers {
	/* Fills in `fds`, which start as -1 and are closed afterwards. */
	int (*connect)(void *owner, uint32_t task, struct task_fds *fds, struct error *error);
	/* Every task's program is running, or has failed to. It comes before `cleared`. */
	void (*started)(void *owner);
	/* The same, and some have gone on running for a while. */
	void (*settled)(void *owner);
	void (*exited)(void *owner, uint32_t task, const Yh__Outcome *outcome);
	/* Every task has exited, and what they left behind is dead. */
	void (*cleared)(void *owner);
	/* A process in the tasks' cgroup that serves them, and so is spared signals; or 0. */
	pid_t (*server)(void *owner);
};

struct tasks;

struct tasks *tasks_create(const struct step *step, const struct task_cgroup *cgroup,
			   const struct tasks_handlers *handlers, void *owner);
/* They start after a round of I/O, so the launch is forwarded first. */
void tasks_start(struct tasks *tasks);
/* Only once they are cleared. */
void tasks_destroy(struct tasks *tasks);

/* As volley_send. */
void tasks_signal(struct tasks *tasks, int number);
/* To the tasks' own processes, and none of their children. */
void tasks_signal_alone(struct tasks *tasks, int number);
/* Suspends or resumes them, as in SignalOrder. A repeat stops any that have started since. */
void tasks_switch(struct tasks *tasks, uint32_t switches);
/* Starts no more, signals every process, and after `grace` kills everything. */
void tasks_end(struct tasks *tasks, int number, int64_t grace);
/* On SIGCHLD. */
void tasks_reap(struct tasks *tasks);
