/* What decides the binding of a step's tasks on one node, and what comes of it for each. */
#pragma once

#include "node/hardware.h"
#include "wire/binding.h"
#include "wire/proto/credential.pb-c.h"

struct binding_scene {
	const Yh__Hardware *hardware;
	const Yh__Inventory *inventory;
	const Yh__Share *share;
	const Yh__Binding *wish;
	uint32_t task_count, cpus_per_task;
	bool hides_devices; /* as in Handover */
};

struct task_binding {
	struct rangeset cpus;	 /* by the kernel's numbers; empty leaves the task unbound */
	struct rangeset domains; /* likewise, for its memory */
	struct rangeset gpus;	 /* by their places among the step's */
};

/* A task that is not bound may run on any. */
static inline bool task_may_use(const struct task_binding *task, uint32_t cpu)
{
	return !task->cpus.count || rangeset_contains(&task->cpus, cpu);
}
