/* One signal for a node's share of a step, which each process gets once. */
#pragma once

#include "base/set/rangeset.h"
#include "node/cgroup.h"

/* Each of these pids leads a session and a process group, or is about to. */
struct volley {
	const struct task_cgroup *cgroup;
	struct rangeset tasks;
	struct rangeset spared; /* with their sessions */
};

static inline void volley_release(struct volley *volley)
{
	rangeset_release(&volley->tasks);
	rangeset_release(&volley->spared);
}
#define AUTO_VOLLEY __attribute__((cleanup(volley_release)))

/* To each task's process group; but SIGTERM, SIGSTOP and SIGCONT go to every process. */
void volley_send(const struct volley *volley, int number);
/* To every process, after a SIGCONT for those that are stopped. */
void volley_send_last(const struct volley *volley, int number);
