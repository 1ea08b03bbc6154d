/* Offers a partition's nodes to a job. */
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/sched/fit/pick.h"
#include "ctl/sched/fit/switches.h"

/* One try at fitting a job. */
struct search {
	const struct core *core;
	const struct job *job;
	enum outlook outlook;
	struct selection *selection;
	const struct constraint *constraint;
	uint32_t alternative;	       /* the bit of the one that is being tried, or 0 */
	const struct vacancy *vacancy; /* or NULL */
	const uint32_t *nodes;	       /* the best first */
	uint32_t node_count;
	bool spares_sleepers;
};

bool job_takes_whole_nodes(const struct core *core, const struct job *job)
{
	return job->request->demand->exclusive || job->queue->partition->exclusive ||
	       core->conf->whole_nodes;
}

uint32_t job_sharing(const struct job *job)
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
		.has_consumable_memory = core->conf->consumable_memory,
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
	return (node->power == POWER_ON ? node->known : !search->spares_sleepers) &&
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

/* Of what is free now, a job gets only as much as stays free for its whole time. */
static struct offer offer_vacancy(const struct search *search, uint32_t index, struct offer now)
{
	const struct job *job = search->job;
	struct offer offer = portion_offer(&search->selection->need,
					   job_stock(search->core, job, index, OUTLOOK_PLANNED),
					   &search->vacancy->free[index]);

	if (!bitmap_test(job->queue->partition->nodes, index))
		return (struct offer){0};
	if (search->outlook == OUTLOOK_NOW) {
		offer.cpus = MIN(offer.cpus, now.cpus);
		offer.most_tasks = MIN(offer.most_tasks, now.most_tasks);
		offer.gpus = MIN(offer.gpus, now.gpus);
	}
	return offer;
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

	if (search->outlook != OUTLOOK_PLANNED)
		candidate.offer = stock_offer(&search->selection->need, &stock);
	if (search->vacancy)
		candidate.offer = offer_vacancy(search, index, candidate.offer);
	candidate.offer.node = index;
	candidate.quotas = merits.quotas;
	return candidate;
}

/* Looks no further than it has to. */
static bool take_the_first(const struct search *search)
{
	const struct node_filter *filter = &search->job->filter;
	struct selection *selection = search->selection;

	if (filter->required)
		BITMAP_FOR_EACH(node, filter->required)
			selection_require(selection, look_at(search, node).offer);
	for (uint32_t i = 0; i < search->node_count && !selection_is_settled(selection); i++) {
		uint32_t node = search->nodes[i];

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

/* Those that are of use and not heavier than that, and the required. The caller frees them. */
static struct candidate *list_candidates(const struct search *search, uint32_t heaviest,
					 size_t *count)
{
	const struct node_filter *filter = &search->job->filter;
	struct candidate *candidates =
		xcalloc(search->node_count + filter_required_count(filter), sizeof(*candidates));

	*count = 0;
	if (filter->required)
		BITMAP_FOR_EACH(node, filter->required) {
			candidates[*count] = look_at(search, node);
			candidates[(*count)++].is_required = true;
		}
	for (const uint32_t *node = search->nodes; node < search->nodes + search->node_count;
	     node++) {
		if (filter_requires(filter, *node) || filter_excludes(filter, *node) ||
		    node_weight(&search->core->nodes[*node]) > heaviest)
			continue;
		candidates[*count] = look_at(search, *node);
		*count += layout_capacity(&search->selection->need, &candidates[*count].offer) > 0;
	}
	return candidates;
}

static bool weigh_them_all(const struct search *search)
{
	size_t count;
	AUTO_FREE struct candidate *candidates = list_candidates(search, UINT32_MAX, &count);

	if (!search->job->request->demand->contiguous)
		return pick_by_quotas(search->selection, search->constraint, candidates, count);
	qsort(candidates, count, sizeof(*candidates), by_node);
	return pick_neighbours(search->selection, search->constraint, candidates, count);
}

/* For a job that fits. Weights count for more, so it gets no heavier node than it has. */
static void draw_together(const struct search *search)
{
	struct selection *selection = search->selection;
	AUTO_SELECTION struct selection closer = {.need = selection->need,
						  .depth = selection->depth};
	uint32_t heaviest = 0;
	size_t count;

	for (size_t i = selection->required; i < selection->chosen; i++)
		heaviest =
			MAX(heaviest, node_weight(&search->core->nodes[selection->offers[i].node]));
	AUTO_FREE struct candidate *candidates = list_candidates(search, heaviest, &count);

	/* One with a range of sizes is not made smaller for this. */
	if (closer.need.wide && !search->job->request->demand->switches)
		closer.need.min_nodes = selection->chosen;
	if (!pick_by_switches(search->core->conf, &closer, search->constraint, candidates, count))
		return;
	struct selection former = *selection;

	*selection = closer;
	closer = former;
}

/* Returns whether the job will have the nodes as they then lie. */
static bool mind_switches(const struct search *search)
{
	const struct core *core = search->core;
	const Yh__Demand *demand = search->job->request->demand;
	const struct selection *selection = search->selection;
	int64_t moment = search->vacancy ? search->vacancy->start : core->now.wall;
	bool insists = moment < job_switch_patience(core, search->job);

	if (!core->conf->switch_count || selection->chosen < 2 ||
	    (search->outlook != OUTLOOK_NOW && (search->outlook != OUTLOOK_PLANNED || !insists)))
		return true;
	if (!demand->contiguous && selection->required < selection->chosen)
		draw_together(search);
	return !insists || selection_count_leaves(core->conf, selection) <= demand->switches;
}

static bool fit_at_depth(struct search *search, uint32_t depth)
{
	const struct constraint *constraint = search->constraint;
	bool is_simple = !constraint->quota_count && !search->job->request->demand->contiguous;

	search->selection->depth = depth;
	for (uint32_t i = 0; i < MAX(constraint->alternative_count, 1); i++) {
		search->alternative = constraint->alternative_count ? 1u << i : 0;
		selection_reset(search->selection);
		if ((is_simple ? take_the_first(search) : weigh_them_all(search)) &&
		    mind_switches(search))
			return true;
	}
	return false;
}

static bool fit_awake_if_possible(struct search *search, uint32_t depth)
{
	search->spares_sleepers =
		search->outlook == OUTLOOK_NOW && conf_saves_power(search->core->conf);
	if (search->spares_sleepers && fit_at_depth(search, depth))
		return true;
	search->spares_sleepers = false;
	return fit_at_depth(search, depth);
}

bool job_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct selection *selection)
{
	const struct node_filter *filter = &job->filter;
	uint32_t sharing = outlook == OUTLOOK_NOW ? job_sharing(job) : 0;
	struct constraint constraint;
	struct search search = {core,
				job,
				outlook,
				selection,
				&constraint,
				.nodes = job->queue->nodes,
				job->queue->node_count,
				.spares_sleepers = false};

	if (core->vacancy) {
		search.vacancy = core->vacancy;
		search.nodes = core->vacancy->nodes;
		search.node_count = core->vacancy->node_count;
	}
	selection->need = filter_complete(filter, &job->need);
	if (constraint_parse(job->request->demand->constraint, &constraint, NULL) < 0 ||
	    (filter->required && filter->excluded &&
	     bitmap_intersects(filter->required, filter->excluded)) ||
	    !fit_awake_if_possible(&search, sharing))
		return false;
	/* One that shares goes where it has the least company. */
	for (uint32_t depth = 1; sharing > 1 && !fit_at_depth(&search, depth);)
		depth++;
	return true;
}

bool job_fit_without(const struct core *core, const struct job *job, enum outlook outlook,
		     const struct bitmap *nodes, struct selection *selection)
{
	if (!nodes)
		return job_fit(core, job, outlook, selection);
	AUTO(bitmap) excluded = bitmap_copy(nodes);
	struct job confined = *job;

	if (job->filter.excluded)
		bitmap_or(excluded, job->filter.excluded);
	confined.filter.excluded = excluded;
	return job_fit(core, &confined, outlook, selection);
}

struct offer job_offer_portion(const struct core *core, const struct job *job, uint32_t index,
			       const struct portion *free)
{
	struct need need = filter_complete(&job->filter, &job->need);
	struct constraint constraint;

	if (!bitmap_test(job->queue->partition->nodes, index) ||
	    constraint_parse(job->request->demand->constraint, &constraint, NULL) < 0 ||
	    !merits_of(job, &constraint, &core->nodes[index], OUTLOOK_PLANNED).is_eligible)
		return (struct offer){0};
	return portion_offer(&need, job_stock(core, job, index, OUTLOOK_PLANNED), free);
}

void job_measure_portions(const struct core *core, const struct job *job,
			  const struct selection *selection, const struct portion *free,
			  struct portion *wanted)
{
	AUTO_SELECTION struct selection copy = *selection;

	copy.offers = xmemdup(selection->offers, selection->count * sizeof(*copy.offers));
	selection_lay_out(&copy);
	for (const struct offer *offer = copy.offers; offer < copy.offers + copy.chosen; offer++)
		wanted[offer->node] =
			portion_take(&copy.need, job_stock(core, job, offer->node, OUTLOOK_PLANNED),
				     &free[offer->node], offer);
}

struct bitmap *job_suitable_nodes(const struct core *core, const struct job *job)
{
	struct bitmap *nodes = bitmap_create(core->conf->node_count);
	struct selection selection = {.need = filter_complete(&job->filter, &job->need)};
	bool has_choice = filter_required_count(&job->filter) < job->need.max_nodes;
	struct constraint constraint;
	struct search search = {core,	    job,	 OUTLOOK_IN_THEORY,
				&selection, &constraint, .vacancy = NULL};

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
