/* Offers a partition's nodes to a job. */
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"

bool job_takes_whole_nodes(const struct core *core, const struct job *job)
{
	return job->request->demand->exclusive || job->queue->partition->exclusive ||
	       core->conf->whole_nodes;
}

static uint32_t free_cpus(const struct core *core, const struct job *job, const struct node *node,
			  uint32_t memory)
{
	uint32_t cpus_held = node->running.cpus + node->completing.cpus;
	uint64_t memory_held = node->running.memory + node->completing.memory;

	/* More than all may be held of a node that has shrunk under its jobs. */
	if (!node->known || cpus_held >= node->conf->cpus)
		return 0;
	if (cpus_held && job_takes_whole_nodes(core, job))
		return 0;
	if (core->conf->consumable_memory && memory && memory_held + memory > node->conf->memory)
		return 0;
	return node->conf->cpus - cpus_held;
}

static uint32_t cpus_on_offer(const struct core *core, const struct job *job, uint32_t index,
			      enum outlook outlook)
{
	const struct node *node = &core->nodes[index];
	uint32_t memory = demand_memory(job->request->demand, node->conf->memory);

	if (memory > node->conf->memory)
		return 0;
	if (outlook != OUTLOOK_IN_THEORY && !node_is_expected(node))
		return 0;
	bool shares_memory = outlook == OUTLOOK_NOW && core->conf->consumable_memory;
	uint64_t held = shares_memory ? node->running.memory + node->completing.memory : 0;
	uint32_t cpus =
		outlook == OUTLOOK_NOW ? free_cpus(core, job, node, memory) : node->conf->cpus;
	uint32_t usable = demand_cpus_within(job->request->demand, cpus,
					     node->conf->memory - MIN(held, node->conf->memory));

	return usable < cpus && job_takes_whole_nodes(core, job) ? 0 : usable;
}

bool job_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct selection *selection)
{
	const struct node_filter *filter = &job->filter;
	const struct queue *queue = job->queue;

	selection->need = job->need;
	selection->need.placed = filter->placed;
	if (filter->required)
		BITMAP_FOR_EACH(node, filter->required)
			selection_require(selection, node, cpus_on_offer(core, job, node, outlook));
	for (uint32_t i = 0; i < queue->node_count && !selection_is_settled(selection); i++) {
		uint32_t node = queue->nodes[i];

		if (!filter_requires(filter, node) && !filter_excludes(filter, node))
			selection_offer(selection, node, cpus_on_offer(core, job, node, outlook));
	}
	return selection_finish(selection);
}
