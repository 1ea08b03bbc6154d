/* Offers a job's nodes to a step, and says why if they can never do. */
#include <inttypes.h>
#include <stdio.h>

#include "ctl/core/demand.h"
#include "ctl/core/step/step.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/shortage.h"

/* "7", or for a component of a heterogeneous job "7+1". */
struct job_name {
	char text[24];
};

static struct job_name name_job(const struct step *step)
{
	struct job_name name;

	snprintf(name.text, sizeof(name.text), step->job->components ? "%u+%u" : "%u",
		 step->job->id, step->group);
	return name;
}

/* Whether it may use one of its job's shares. */
static bool is_allowed(const struct step *step, const struct share *share)
{
	return share->component == step->group && share->state == SHARE_IN_USE &&
	       !filter_excludes(&step->filter, share->node);
}

/* `place` is in the job's claim. With `alone`, other steps do not count. */
static struct stock stock_at(const struct core *core, const struct step *step, uint32_t place,
			     bool alone)
{
	const struct job *job = step->job;
	const struct share *share = &job->claim.shares[place];
	const struct conf_node *node = core->nodes[share->node].conf;
	const struct loan *loan = job->claim.loans && !alone ? &job->claim.loans[place] : NULL;
	bool takes_turns = step->demand->exclusive && loan;
	struct stock stock = {
		.node = node,
		.whole = share->holding,
		.taken = takes_turns ? &loan->reserved : &holding_of_nothing,
		.shunned = loan ? &loan->busy : &holding_of_nothing,
		.memory = share->memory ?: node->memory,
		.gives_all_cpus = !step_is_narrow(step),
		.gives_all_generics = !demand_names_generics(step->demand),
	};

	stock.free_memory =
		stock.memory - MIN(takes_turns ? job->step_usage[place].memory : 0, stock.memory);
	return stock;
}

struct stock step_stock(const struct core *core, const struct claim *claim, uint32_t node)
{
	const struct claim *whole = &claim->job->claim;

	return stock_at(core, claim->step, claim_find(whole, node) - whole->shares, false);
}

static struct offer offer_at(const struct core *core, const struct step *step,
			     const struct need *need, uint32_t place, bool alone)
{
	struct stock stock = stock_at(core, step, place, alone);
	struct offer offer = stock_offer(need, &stock);

	offer.node = step->job->claim.shares[place].node;
	return offer;
}

static int least_busy_first(const void *left, const void *right, void *step_usage)
{
	const struct usage *usage = step_usage;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	if (usage[a].users != usage[b].users)
		return usage[a].users < usage[b].users ? -1 : 1;
	return (a > b) - (a < b);
}

/* Places in the job's claim, best first. Steps that share CPUs keep out of each other's way. */
static uint32_t *order_places(const struct step *step, bool alone)
{
	const struct job *job = step->job;
	uint32_t *places = xcalloc(job->claim.count, sizeof(*places));

	for (uint32_t i = 0; i < job->claim.count; i++)
		places[i] = i;
	if (!alone && !step->demand->exclusive && !step->demand->has_relative &&
	    step->need.min_nodes < job->claim.count && !list_is_empty(&job->started_steps))
		qsort_r(places, job->claim.count, sizeof(*places), least_busy_first,
			job->step_usage);
	return places;
}

bool step_fit(const struct core *core, const struct step *step, bool alone,
	      struct selection *selection)
{
	const struct claim *claim = &step->job->claim;
	const struct node_filter *filter = &step->filter;
	AUTO_FREE uint32_t *places = order_places(step, alone);
	const struct need *need = &selection->need;

	selection->need = filter_complete(filter, &step->need);
	for (uint32_t place = 0; filter->required && place < claim->count; place++)
		if (filter_requires(filter, claim->shares[place].node))
			selection_require(selection, offer_at(core, step, need, place, alone));
	for (uint32_t i = 0; i < claim->count && !selection_is_settled(selection); i++) {
		const struct share *share = &claim->shares[places[i]];

		if (!filter_requires(filter, share->node) && is_allowed(step, share))
			selection_offer(selection, offer_at(core, step, need, places[i], alone));
	}
	return selection_finish(selection);
}

/* The job's nodes that a step has not excluded. */
struct supply {
	uint32_t nodes, most_cpus, least_memory;
	uint64_t cpus;
};

static struct supply survey(const struct core *core, const struct step *step)
{
	const struct claim *claim = &step->job->claim;
	struct supply supply = {.least_memory = UINT32_MAX};

	for (uint32_t i = 0; i < claim->count; i++) {
		const struct share *share = &claim->shares[i];

		if (!is_allowed(step, share))
			continue;
		supply.nodes++;
		supply.cpus += share->cpus;
		supply.most_cpus = MAX(supply.most_cpus, share->cpus);
		supply.least_memory =
			MIN(supply.least_memory, stock_at(core, step, i, true).memory);
	}
	return supply;
}

/* Returns whether the step's finer demands are, or may be, at fault. */
static bool explain_shortage(const struct core *core, const struct step *step, struct error *error)
{
	const struct claim *claim = &step->job->claim;
	struct need need = filter_complete(&step->filter, &step->need);
	struct shortage shortage = {.need = &need};
	AUTO_FREE char *holder = xasprintf("job %s", name_job(step).text);

	for (uint32_t place = 0; place < claim->count; place++) {
		struct stock stock = stock_at(core, step, place, true);

		if (is_allowed(step, &claim->shares[place]))
			shortage_count(&shortage, &stock);
	}
	if (shortage_explain_generics(&shortage, holder, error))
		error_prefix(error, GENERICS_INVALID);
	else if (shortage_explain_shape(&shortage, holder, error) ||
		 shortage_explain_mixture(&shortage, holder, error))
		error_prefix(error, UNAVAILABLE);
	else
		return false;
	return true;
}

static int explain_impossible(const struct core *core, const struct step *step,
			      const struct supply *supply, struct error *error)
{
	const struct need *need = &step->need;
	const struct job_name name = name_job(step);
	const char *job = name.text;
	uint32_t nodes = MIN(need->max_nodes, supply->nodes);
	uint64_t tasks = need_least_tasks(need), cpus = need_least_cpus(need);

	if (need->min_nodes > supply->nodes)
		return FAIL(error, EINVAL,
			    UNAVAILABLE ": %u node%s %s asked for, and job %s has %u%s",
			    need->min_nodes, plural(need->min_nodes), was_or_were(need->min_nodes),
			    job, supply->nodes,
			    supply->nodes < job_component(step->job, step->group)->node_count
				    ? " besides those excluded"
				    : "");
	if (demand_memory(step->demand, 0) > supply->least_memory)
		return FAIL(error, EINVAL,
			    "Memory specification can not be satisfied: %u MB per node were asked "
			    "for, and job %s has %u",
			    step->demand->memory_per_node, job, supply->least_memory);
	if ((uint64_t)step->demand->memory_per_cpu * howmany(cpus, MAX(nodes, 1)) >
	    supply->least_memory)
		return FAIL(error, EINVAL,
			    "Memory specification can not be satisfied: %u MB for each of %" PRIu64
			    " CPUs were asked for, and job %s has %u per node",
			    step->demand->memory_per_cpu, cpus, job, supply->least_memory);
	if (tasks > (uint64_t)nodes * need->tasks_per_node)
		return FAIL(error, EINVAL,
			    "Task count specification invalid: %" PRIu64
			    " tasks were asked for on %u node%s, and a node may run %u",
			    tasks, nodes, plural(nodes), need->tasks_per_node);
	if (cpus > supply->cpus)
		return FAIL(error, EINVAL,
			    "More processors requested than permitted: %" PRIu64
			    " CPUs were asked for, and job %s has %" PRIu64
			    ". Use --overcommit to run more tasks than CPUs",
			    cpus, job, supply->cpus);
	if (explain_shortage(core, step, error))
		return -EINVAL;
	return FAIL(error, EINVAL,
		    "More processors requested than permitted: %" PRIu64
		    " CPUs, %u for each task, do not fit on %u node%s of job %s, which has at most "
		    "%u on a node. Use --overcommit to run more tasks than CPUs",
		    cpus, need->cpus_per_task, nodes, plural(nodes), job, supply->most_cpus);
}

static int check_required_nodes(const struct core *core, const struct step *step,
				struct error *error)
{
	if (!step->filter.required)
		return 0;
	BITMAP_FOR_EACH(node, step->filter.required) {
		const struct share *share = claim_find(&step->job->claim, node);

		if (share && share->state != SHARE_IN_USE)
			return FAIL(error, EINVAL, UNAVAILABLE ": job %s no longer has %s",
				    name_job(step).text, core->conf->nodes[node].name);
		if (!share || share->component != step->group)
			return FAIL(error, EINVAL,
				    UNAVAILABLE ": %s is not among job %s's nodes, %s",
				    core->conf->nodes[node].name, name_job(step).text,
				    job_component(step->job, step->group)->claim.nodes);
	}
	return 0;
}

static int check_gpus(const struct step *step, struct error *error)
{
	const struct claim *claim = &step->job->claim;
	const Yh__Demand *demand = step->demand;

	if (!demand->has_cpus_per_gpu && !demand->has_memory_per_gpu)
		return 0;
	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].component == step->group &&
		    holding_units(claim->shares[i].holding, GENERIC_GPU)->count)
			return 0;
	return FAIL(error, EINVAL,
		    GENERICS_INVALID ": --%s-per-gpu was given, and job %s has no GPU",
		    demand->has_cpus_per_gpu ? "cpus" : "mem", name_job(step).text);
}

static int pass_over_first_nodes(const struct core *core, struct step *step, struct error *error)
{
	const struct claim *claim = &step->job->claim;
	uint32_t relative = step->demand->relative;
	uint32_t count = job_component(step->job, step->group)->node_count;

	if (relative >= count)
		return FAIL(error, EINVAL,
			    UNAVAILABLE ": job %s has no node at place %u, since it has %u",
			    name_job(step).text, relative, count);
	if (relative && !step->filter.excluded)
		step->filter.excluded = bitmap_create(core->conf->node_count);
	for (uint32_t place = 0; relative && place < claim->count; place++) {
		if (claim->shares[place].component == step->group &&
		    claim->shares[place].state == SHARE_IN_USE) {
			bitmap_set(step->filter.excluded, claim->shares[place].node);
			relative--;
		}
	}
	return 0;
}

/* Its job's limits on tasks are a default, which gives way if the step could not run under it. */
static bool fits_under_job_limits(const struct core *core, struct step *step)
{
	const Yh__Demand *job = step_job_demand(step);
	AUTO_SELECTION struct selection selection = {0};
	struct need own = step->need;

	if (own.shape.tasks_per_socket || own.shape.tasks_per_core ||
	    !(job->tasks_per_socket || job->tasks_per_core))
		return false;
	step->need.shape.tasks_per_socket = job->tasks_per_socket;
	step->need.shape.tasks_per_core = job->tasks_per_core;
	if (step_fit(core, step, true, &selection))
		return true;
	step->need = own;
	return false;
}

int step_admit(const struct core *core, struct step *step, struct error *error)
{
	AUTO_SELECTION struct selection selection = {0};
	int result = filter_parse(core->conf, step->demand, &step->filter, error);

	if (result >= 0)
		result = check_required_nodes(core, step, error) ?: check_gpus(step, error);
	if (result >= 0)
		result = pass_over_first_nodes(core, step, error);
	if (result < 0)
		return result;
	struct supply supply = survey(core, step);
	Yh__Demand whole = need_inherit(step->demand, step_job_demand(step), supply.nodes);

	result = need_of(&whole, filter_required_count(&step->filter),
			 core->conf->max_tasks_per_node, &step->need, error);
	if (result < 0)
		return result;
	if (fits_under_job_limits(core, step) || step_fit(core, step, true, &selection))
		return 0;
	return explain_impossible(core, step, &supply, error);
}
