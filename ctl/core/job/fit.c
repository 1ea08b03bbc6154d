/* Offers a partition's nodes to a job. */
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/sched/fit/pick.h"

/* One try at fitting a job. */
struct search {
	const struct core *core;
	const struct job *job;
	enum outlook outlook;
	struct selection *selection;
	const struct constraint *constraint;
	uint32_t alternative; /* the bit of the one that is being tried, or 0 */
};

bool job_takes_whole_nodes(const struct core *core, const struct job *job)
{
	return job->request->demand->exclusive || job->queue->partition->exclusive ||
	       core->conf->whole_nodes;
}

/* The most jobs that it may be among on a CPU; or 0 if it does not share. */
static uint32_t sharing_of(const struct job *job)
{
	const struct conf_partition *partition = job->queue->partition;
	const Yh__Demand *demand = job->request->demand;
	bool shares = partition->forces_sharing || (demand->oversubscribe && !demand->exclusive);

	return shares ? partition->sharing : 0;
}

static struct stock stock_at_depth(const struct core *core, const struct job *job, uint32_t index,
				   enum outlook outlook, uint32_t depth)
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

	if (outlook == OUTLOOK_NOW && depth > 1) {
		stock.closed_cpus = crowd_closed(&node->crowd, depth);
		stock.shunned = &node->held;
	}
	stock.free_memory = MIN(stock.memory, node->conf->memory - MIN(held, node->conf->memory));
	stock.gives_all_cpus = stock.gives_all_generics = job_takes_whole_nodes(core, job);
	return stock;
}

struct stock job_stock(const struct core *core, const struct job *job, uint32_t index,
		       enum outlook outlook)
{
	return stock_at_depth(core, job, index, outlook, job->claim.depth);
}

/* Turns away a full node at little cost. More than all may be held of one that has shrunk. */
static bool is_open(const struct search *search, const struct node *node)
{
	const struct crowd *crowd = &node->crowd;
	uint32_t depth = MAX(search->selection->depth, 1);
	uint32_t held = node->running.cpus + node->completing.cpus;

	if (depth > 1 || crowd->owners.count + crowd->sharers.count > 1)
		held = rangeset_size(crowd_closed(crowd, depth));
	return node->known &&
	       held < (job_takes_whole_nodes(search->core, search->job) ? 1 : node->conf->cpus);
}

static struct merits merits_of(const struct job *job, const struct constraint *constraint,
			       const struct node *node, enum outlook outlook)
{
	if (node->conf->temporary_disk < job->request->demand->temporary_disk)
		return (struct merits){0};
	if (!constraint->term_count)
		return (struct merits){.is_eligible = true};
	return constraint_judge(constraint, outlook == OUTLOOK_IN_THEORY
						    ? node_available_features(node)
						    : node_features(node));
}

/* A node that cannot be had is offered with no CPUs. */
static struct candidate look_at(const struct search *search, uint32_t index)
{
	const struct node *node = &search->core->nodes[index];
	struct candidate candidate = {.offer.node = index};

	if ((search->outlook == OUTLOOK_NOW && !is_open(search, node)) ||
	    (search->outlook != OUTLOOK_IN_THEORY && !node_is_expected(node)))
		return candidate;
	struct merits merits = merits_of(search->job, search->constraint, node, search->outlook);

	if (!merits.is_eligible || search->alternative & ~merits.alternatives)
		return candidate;
	struct stock stock = stock_at_depth(search->core, search->job, index, search->outlook,
					    search->selection->depth);

	candidate.offer = stock_offer(&search->selection->need, &stock);
	candidate.offer.node = index;
	candidate.quotas = merits.quotas;
	return candidate;
}

/* Looks no further than it has to. */
static bool take_the_first(const struct search *search)
{
	const struct node_filter *filter = &search->job->filter;
	const struct queue *queue = search->job->queue;
	struct selection *selection = search->selection;

	if (filter->required)
		BITMAP_FOR_EACH(node, filter->required)
			selection_require(selection, look_at(search, node).offer);
	for (uint32_t i = 0; i < queue->node_count && !selection_is_settled(selection); i++) {
		uint32_t node = queue->nodes[i];

		if (!filter_requires(filter, node) && !filter_excludes(filter, node))
			selection_offer(selection, look_at(search, node).offer);
	}
	return selection_finish(selection);
}

static int by_node(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->offer.node > b->offer.node) - (a->offer.node < b->offer.node);
}

static bool weigh_them_all(const struct search *search)
{
	const struct node_filter *filter = &search->job->filter;
	const struct queue *queue = search->job->queue;
	struct selection *selection = search->selection;
	AUTO_FREE struct candidate *candidates = xcalloc(queue->node_count, sizeof(*candidates));
	bool is_contiguous = search->job->request->demand->contiguous;
	size_t count = 0;

	for (uint32_t i = 0; i < queue->node_count; i++) {
		struct candidate candidate = look_at(search, queue->nodes[i]);

		candidate.is_required = filter_requires(filter, queue->nodes[i]);
		if (candidate.is_required || (!filter_excludes(filter, queue->nodes[i]) &&
					      layout_capacity(&selection->need, &candidate.offer)))
			candidates[count++] = candidate;
	}
	if (count && (is_contiguous || filter->placed))
		qsort(candidates, count, sizeof(*candidates), by_node);
	return is_contiguous ? pick_neighbours(selection, search->constraint, candidates, count)
			     : pick_by_quotas(selection, search->constraint, candidates, count);
}

static bool fit_at_depth(struct search *search, uint32_t depth)
{
	const struct constraint *constraint = search->constraint;
	bool is_simple = !constraint->quota_count && !search->job->request->demand->contiguous;

	search->selection->depth = depth;
	for (uint32_t i = 0; i < MAX(constraint->alternative_count, 1); i++) {
		search->alternative = constraint->alternative_count ? 1u << i : 0;
		selection_reset(search->selection);
		if (is_simple ? take_the_first(search) : weigh_them_all(search))
			return true;
	}
	return false;
}

bool job_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct selection *selection)
{
	const struct node_filter *filter = &job->filter;
	uint32_t sharing = outlook == OUTLOOK_NOW ? sharing_of(job) : 0;
	struct constraint constraint;
	struct search search = {core, job, outlook, selection, &constraint, 0};

	selection->need = filter_complete(filter, &job->need);
	if (constraint_parse(job->request->demand->constraint, &constraint, NULL) < 0 ||
	    (filter->required && filter->excluded &&
	     bitmap_intersects(filter->required, filter->excluded)) ||
	    !fit_at_depth(&search, sharing))
		return false;
	/* One that shares goes where it has the least company. */
	for (uint32_t depth = 1; sharing > 1 && !fit_at_depth(&search, depth);)
		depth++;
	return true;
}

struct bitmap *job_suitable_nodes(const struct core *core, const struct job *job)
{
	struct bitmap *nodes = bitmap_create(core->conf->node_count);
	struct selection selection = {.need = filter_complete(&job->filter, &job->need)};
	bool has_choice = filter_required_count(&job->filter) < job->need.max_nodes;
	struct constraint constraint;
	struct search search = {core, job, OUTLOOK_IN_THEORY, &selection, &constraint, 0};

	constraint_parse(job->request->demand->constraint, &constraint, NULL);
	/* If its quotas take all the nodes that it may have, it has no use for any other. */
	bool is_all_quotas = constraint.quota_count == 1 &&
			     constraint_quota_sum(&constraint) >= job->need.max_nodes;

	BITMAP_FOR_EACH(node, has_choice ? job->queue->partition->nodes : job->filter.required) {
		struct candidate candidate = look_at(&search, node);

		if (!filter_excludes(&job->filter, node) && (candidate.quotas || !is_all_quotas) &&
		    layout_capacity(&selection.need, &candidate.offer))
			bitmap_set(nodes, node);
	}
	return nodes;
}
