/* Offers a partition's nodes to a job. */
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"

bool job_takes_whole_nodes(const struct core *core, const struct job *job)
{
	return job->request->demand->exclusive || job->queue->partition->exclusive ||
	       core->conf->whole_nodes;
}

struct stock job_stock(const struct core *core, const struct job *job, uint32_t index,
		       enum outlook outlook)
{
	const struct node *node = &core->nodes[index];
	const struct conf_memory *most = &job->queue->partition->max_memory;
	uint64_t allowed = (uint64_t)most->amount * (most->per_cpu ? node->conf->cpus : 1);
	struct stock stock = {
		.node = node->conf,
		.taken = outlook == OUTLOOK_NOW ? &node->held : &holding_of_nothing,
		.shunned = &holding_of_nothing,
		.unit = core->conf->allocation_unit,
		.memory = MIN(node->conf->memory, allowed ?: UINT32_MAX),
		.most_memory_per_cpu = most->per_cpu ? most->amount : 0,
	};
	bool shares_memory = outlook == OUTLOOK_NOW && core->conf->consumable_memory;
	uint64_t held = shares_memory ? node->running.memory + node->completing.memory : 0;

	stock.free_memory = MIN(stock.memory, node->conf->memory - MIN(held, node->conf->memory));
	stock.gives_all_cpus = stock.gives_all_generics = job_takes_whole_nodes(core, job);
	return stock;
}

static bool is_open(const struct core *core, const struct job *job, const struct node *node)
{
	uint32_t held = node->running.cpus + node->completing.cpus;

	/* More than all may be held of a node that has shrunk under its jobs. */
	return node->known && held < (job_takes_whole_nodes(core, job) ? 1 : node->conf->cpus);
}

static struct offer offer_of(const struct core *core, const struct job *job,
			     const struct need *need, uint32_t index, enum outlook outlook)
{
	const struct node *node = &core->nodes[index];

	if ((outlook != OUTLOOK_IN_THEORY && !node_is_expected(node)) ||
	    (outlook == OUTLOOK_NOW && !is_open(core, job, node)))
		return (struct offer){.node = index};
	struct stock stock = job_stock(core, job, index, outlook);
	struct offer offer = stock_offer(need, &stock);

	offer.node = index;
	return offer;
}

bool job_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct selection *selection)
{
	const struct node_filter *filter = &job->filter;
	const struct queue *queue = job->queue;
	const struct need *need = &selection->need;

	selection->need = filter_complete(filter, &job->need);
	if (filter->required)
		BITMAP_FOR_EACH(node, filter->required)
			selection_require(selection, offer_of(core, job, need, node, outlook));
	for (uint32_t i = 0; i < queue->node_count && !selection_is_settled(selection); i++) {
		uint32_t node = queue->nodes[i];

		if (!filter_requires(filter, node) && !filter_excludes(filter, node))
			selection_offer(selection, offer_of(core, job, need, node, outlook));
	}
	return selection_finish(selection);
}
