/* The rules by which -N, -n, -w and their kin complete and overrule one another. */
#include "ctl/sched/fit/need.h"

#include <inttypes.h>

static void fit_to_tasks(struct need *need, const Yh__Demand *demand)
{
	need->min_nodes = MIN(need->min_nodes, need->tasks);
	need->max_nodes = MIN(need->max_nodes, need->tasks);
	if (demand->has_tasks_per_node && !demand->has_min_nodes) {
		uint32_t nodes = howmany(need->tasks, demand->tasks_per_node);

		need->min_nodes = need->max_nodes = MAX(need->min_nodes, nodes);
	}
}

static void copy_resources(struct need *need, const Yh__Demand *demand)
{
	need->shape.sockets = demand->sockets_per_node;
	need->shape.cores = demand->cores_per_socket;
	need->shape.threads = demand->threads_per_core;
	need->shape.tasks_per_socket = demand->tasks_per_socket;
	need->shape.tasks_per_core = demand->tasks_per_core;
	need->memory.per_node = demand->memory_per_node;
	need->memory.per_cpu = demand->memory_per_cpu;
	need->memory.per_gpu = demand->memory_per_gpu;
	need->memory.all = demand->has_memory_per_node && !demand->memory_per_node;
	need->gpus.type = demand->gpu_type ?: "";
	need->gpus.total = demand->gpus;
	need->gpus.per_task = demand->gpus_per_task;
	need->gpus.tasks_each = demand->ntasks_per_gpu;
	need->gpus.cpus_each = demand->cpus_per_gpu;
}

/* Every node gets a GPU; and tasks that share one stay together, where their counts allow. */
static int fit_to_gpus(struct need *need, const Yh__Demand *demand, struct error *error)
{
	uint32_t total = need->gpus.total, each = need->gpus.tasks_each;

	if (total && total < need->min_nodes)
		return FAIL(error, EINVAL,
			    GENERICS_INVALID ": each of %u nodes needs a GPU, and --gpus is %u",
			    need->min_nodes, total);
	if (total && need_gpus_for_tasks(need, need_least_tasks(need)) > total)
		return FAIL(error, EINVAL,
			    GENERICS_INVALID ": the tasks need %" PRIu64 " GPUs, and --gpus is %u",
			    need_gpus_for_tasks(need, need_least_tasks(need)), total);
	if (total)
		need->max_nodes = need->tasks || need->wide ? MIN(need->max_nodes, total) : total;
	if (each > 1 && need->tasks % each == 0 && need->tasks / each >= need->min_nodes &&
	    !need->plane_size && !demand->placement) {
		need->bundle = each;
		need->max_nodes = MIN(need->max_nodes, need->tasks / each);
	}
	return 0;
}

int need_of(const Yh__Demand *demand, uint32_t named, uint32_t max_tasks_per_node,
	    struct need *need, struct error *error)
{
	if (demand->has_tasks_per_node && demand->tasks_per_node > max_tasks_per_node)
		return FAIL(error, EINVAL,
			    "Task count specification invalid: %u tasks per node were asked for, "
			    "and MaxTasksPerNode is %u",
			    demand->tasks_per_node, max_tasks_per_node);
	if (demand->has_tasks && demand->tasks < named)
		return FAIL(error, EINVAL,
			    "Task count specification invalid: %u nodes are required by name, "
			    "which is more than the task count of %u",
			    named, demand->tasks);

	*need = (struct need){
		.min_nodes = MAX(demand->has_min_nodes ? demand->min_nodes : 1, named),
		.tasks = demand->has_tasks ? demand->tasks : 0,
		.tasks_per_node = demand->has_tasks ? max_tasks_per_node : 1,
		.cpus_per_task = demand->has_cpus_per_task ? demand->cpus_per_task : 1,
		.overcommit = demand->overcommit,
		.wide = demand->has_min_nodes,
		.plane_size = demand->plane_size,
		.packed = !demand->has_min_nodes && !named && !demand->overcommit &&
			  !demand->plane_size,
	};
	if (demand->has_tasks_per_node)
		need->tasks_per_node = demand->tasks_per_node;
	if (demand->has_max_nodes)
		need->max_nodes = MAX(demand->max_nodes, need->min_nodes);
	else
		need->max_nodes = need->tasks && !need->wide ? need->tasks : need->min_nodes;
	if (need->tasks)
		fit_to_tasks(need, demand);
	copy_resources(need, demand);
	return fit_to_gpus(need, demand, error);
}

static void inherit_tasks(Yh__Demand *demand, const Yh__Demand *job, bool sized)
{
	/* Beside a task count, tasks_per_node is only a ceiling, which some node may not reach. */
	bool is_even = job->has_tasks_per_node &&
		       (!job->has_tasks || job->tasks % job->tasks_per_node == 0);

	if (!sized) {
		demand->has_tasks = job->has_tasks;
		demand->tasks = job->tasks;
	}
	if (!sized || (is_even && !demand->has_tasks && !demand->has_tasks_per_node)) {
		demand->has_tasks_per_node = job->has_tasks_per_node;
		demand->tasks_per_node = job->tasks_per_node;
	}
}

Yh__Demand need_inherit(const Yh__Demand *step, const Yh__Demand *job, uint32_t nodes)
{
	Yh__Demand demand = *step;
	bool placed = step->has_min_nodes || step->include_nodes;

	inherit_tasks(&demand, job,
		      placed || step->exclude_nodes || step->has_relative || step->has_tasks ||
			      step->has_tasks_per_node);
	if (!step->has_cpus_per_task && !step->is_launcher) {
		demand.has_cpus_per_task = job->has_cpus_per_task;
		demand.cpus_per_task = job->cpus_per_task;
	}
	demand.threads_per_core = step->threads_per_core ?: job->threads_per_core;
	demand.has_overcommit = demand.overcommit = step->overcommit || job->overcommit;

	/* An exclusive step stays narrow, to leave whole nodes for the steps beside it. */
	if (placed || (step->has_tasks && (step->exclusive || step->has_tasks_per_node)))
		return demand;
	demand.has_min_nodes = demand.has_max_nodes = true;
	demand.max_nodes = MAX(nodes, 1);
	demand.min_nodes = step->has_tasks || step->has_gpus ? 1 : demand.max_nodes;
	return demand;
}

uint64_t need_least_tasks(const struct need *need)
{
	return need->tasks ? need->tasks : (uint64_t)need->min_nodes * need->tasks_per_node;
}

uint64_t need_least_cpus(const struct need *need)
{
	return need->overcommit ? need->min_nodes : need_least_tasks(need) * need->cpus_per_task;
}

uint64_t need_gpus_for_tasks(const struct need *need, uint64_t tasks)
{
	uint32_t each = need->gpus.tasks_each;

	return each ? howmany(tasks, each) : tasks * need->gpus.per_task;
}
