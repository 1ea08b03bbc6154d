/* A caller's Demand with its defaults filled in: the sizes that choosing nodes works from. */
#pragma once

#include "base/error.h"
#include "conf/cluster/generics.h"
#include "wire/proto/control.pb-c.h"

struct need {
	uint32_t min_nodes, max_nodes;
	uint32_t tasks;		 /* or 0, for tasks_per_node on every node */
	uint32_t tasks_per_node; /* with `tasks`, the most that one node may get */
	uint32_t cpus_per_task;
	uint32_t plane_size;	/* or 0 */
	const uint32_t *placed; /* or NULL: the tasks of each required node, which are all */
	bool overcommit;
	bool wide;	 /* take as many nodes as allowed, not as few as will do */
	bool packed;	 /* fill each node before the next, rather than balance them */
	uint32_t bundle; /* a node's tasks are a multiple of this, unless it is 0 */

	/* From here on, 0 is what was not asked for. */
	uint32_t least_cpus_per_node;
	struct {
		uint32_t sockets, cores, threads;
		uint32_t tasks_per_socket, tasks_per_core;
	} shape;
	struct {
		uint32_t per_node, per_cpu, per_gpu;
		bool all;
	} memory;
	const struct generics *generics; /* on each node */
	struct {
		const char *type; /* the demand's, or empty */
		uint32_t total, per_task, tasks_each, cpus_each;
	} gpus;
};

/* Whether it has GPUs in all or by the task, so that their number on a node is yet to be found. */
static inline bool need_counts_gpus(const struct need *need)
{
	return need->gpus.total || need->gpus.per_task || need->gpus.tasks_each;
}

/* `named` counts the nodes that the demand requires by name. It sets no list. */
int need_of(const Yh__Demand *demand, uint32_t named, uint32_t max_tasks_per_node,
	    struct need *need, struct error *error);

/* What a step of `job` asks for once it has inherited. `nodes` counts those that it may use. */
Yh__Demand need_inherit(const Yh__Demand *step, const Yh__Demand *job, uint32_t nodes);

/* The fewest tasks and CPUs that would meet a need. */
uint64_t need_least_tasks(const struct need *need);
uint64_t need_least_cpus(const struct need *need);
/* What so many tasks need by --gpus-per-task or --ntasks-per-gpu; or 0. */
uint64_t need_gpus_for_tasks(const struct need *need, uint64_t tasks);
