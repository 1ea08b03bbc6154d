/* Puts into words, with the numbers, why a job does not fit. */
#include <inttypes.h>

#include "base/set/hostlist.h"
#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/shortage.h"

/* The nodes of its partition that a job has not excluded. */
struct supply {
	uint32_t nodes, most_cpus, most_memory;
	uint32_t fit_nodes; /* those with the memory for it and the CPUs for its tasks */
	uint64_t cpus;
	struct shortage shortage;
};

/* The fewest CPUs that make a node of use. */
static uint64_t least_cpus_per_node(const struct need *need)
{
	if (need->overcommit)
		return 1;
	return (uint64_t)need->cpus_per_task * (need->tasks ? 1 : need->tasks_per_node);
}

/* The least that it needs of a node which has `all`. */
static uint64_t least_memory_per_node(const struct job *job, uint32_t all)
{
	const Yh__Demand *demand = job->request->demand;

	return demand->memory_per_cpu * least_cpus_per_node(&job->need) +
	       demand_memory(demand, all);
}

static bool is_large_enough(const struct job *job, const struct conf_node *node)
{
	return least_memory_per_node(job, node->memory) <= node->memory &&
	       node->cpus >= least_cpus_per_node(&job->need);
}

static struct supply survey(const struct core *core, const struct job *job, const struct need *need)
{
	struct supply supply = {.shortage.need = need};

	BITMAP_FOR_EACH(index, job->queue->partition->nodes) {
		const struct conf_node *node = &core->conf->nodes[index];

		if (filter_excludes(&job->filter, index))
			continue;
		struct stock stock = job_stock(core, job, index, OUTLOOK_IN_THEORY);

		shortage_count(&supply.shortage, &stock);
		supply.nodes++;
		supply.fit_nodes += is_large_enough(job, node);
		supply.cpus += node->cpus;
		supply.most_cpus = MAX(supply.most_cpus, node->cpus);
		supply.most_memory = MAX(supply.most_memory, node->memory);
	}
	return supply;
}

/* `holder` completes "... has 4". Returns whether a node of that size is too small. */
static bool explain_small_node(const struct job *job, const char *holder, uint32_t cpus,
			       uint32_t memory, struct error *error)
{
	uint64_t wanted_memory = least_memory_per_node(job, memory);
	uint64_t wanted_cpus = least_cpus_per_node(&job->need);

	if (wanted_memory > memory)
		error_set(error, "%" PRIu64 " MB of memory per node were asked for, and %s has %u",
			  wanted_memory, holder, memory);
	else if (wanted_cpus > cpus)
		error_set(error, "%" PRIu64 " CPUs per node were asked for, and %s has %u",
			  wanted_cpus, holder, cpus);
	return wanted_memory > memory || wanted_cpus > cpus;
}

static bool explain_small_nodes(const struct core *core, const struct job *job,
				const struct supply *supply, struct error *error)
{
	AUTO_FREE char *largest =
		xasprintf("the largest node of partition %s", job->queue->partition->name);

	if (job->filter.required) {
		BITMAP_FOR_EACH(index, job->filter.required) {
			const struct conf_node *node = &core->conf->nodes[index];

			if (explain_small_node(job, node->name, node->cpus, node->memory, error))
				return true;
		}
	}
	return explain_small_node(job, largest, supply->most_cpus, supply->most_memory, error);
}

/* Returns whether it is memory that the nodes have, but cannot give in the way that it asks. */
static bool explain_memory(const struct core *core, const struct job *job,
			   const struct supply *supply, struct error *error)
{
	const struct conf_partition *partition = job->queue->partition;
	const struct conf_memory *most = &partition->max_memory;
	const struct need *need = &job->need;
	uint32_t bound = most->amount && !most->per_cpu ? MIN(most->amount, supply->most_memory)
							: supply->most_memory;
	uint32_t nodes = MIN(need->max_nodes, supply->nodes);
	uint64_t cpus = supply->most_cpus;

	if (nodes && !job_takes_whole_nodes(core, job))
		cpus = MIN(cpus, howmany(need_least_cpus(need), nodes));
	if (most->per_cpu && most->amount &&
	    need->memory.per_node > (uint64_t)most->amount * supply->most_cpus)
		error_set(error,
			  "%u MB of memory per node were asked for, and partition %s allows %u for "
			  "each of at most %u CPUs",
			  need->memory.per_node, partition->name, most->amount, supply->most_cpus);
	else if (need->memory.per_cpu * cpus > bound)
		error_set(error,
			  "%u MB of memory for each of a node's %" PRIu64
			  " CPUs were asked for, and partition %s gives at most %u per node",
			  need->memory.per_cpu, cpus, partition->name, bound);
	else
		return false;
	return true;
}

static void explain_shortage(const struct job *job, const struct supply *supply, const char *aside,
			     struct error *error)
{
	const struct need *need = &job->need;
	const char *partition = job->queue->partition->name;
	uint32_t nodes = MIN(need->max_nodes, supply->fit_nodes);
	uint64_t cpus = need_least_cpus(need);

	if (need->min_nodes > supply->fit_nodes)
		error_set(error,
			  "%u node%s %s asked for, and partition %s has %u with enough CPUs and "
			  "memory",
			  need->min_nodes, plural(need->min_nodes), was_or_were(need->min_nodes),
			  partition, supply->fit_nodes);
	else if (cpus > supply->cpus)
		error_set(error,
			  "%" PRIu64 " CPUs were asked for, and partition %s has %" PRIu64 "%s",
			  cpus, partition, supply->cpus, aside);
	else if (need->tasks > (uint64_t)nodes * need->tasks_per_node)
		error_set(error, "%u tasks were asked for on %u node%s, and a node may run %u (%s)",
			  need->tasks, nodes, plural(nodes), need->tasks_per_node,
			  job->request->demand->has_tasks_per_node ? "--ntasks-per-node"
								   : "MaxTasksPerNode");
	else
		error_set(
			error,
			"%u tasks of %u CPU%s each do not fit on %u node%s of partition %s, whose "
			"largest has %u CPU%s",
			need->tasks, need->cpus_per_task, plural(need->cpus_per_task), nodes,
			plural(nodes), partition, supply->most_cpus, plural(supply->most_cpus));
}

int job_explain_impossible(const struct core *core, const struct job *job, struct error *error)
{
	struct need need = filter_complete(&job->filter, &job->need);
	struct supply supply = survey(core, job, &need);
	AUTO_FREE char *holder = xasprintf("partition %s", job->queue->partition->name);
	uint32_t nodes = job->need.min_nodes;
	const char *aside = supply.nodes < job->queue->node_count ? " besides those excluded" : "";

	if (nodes > supply.nodes)
		error_set(error, "%u node%s %s asked for, and partition %s has %u%s", nodes,
			  plural(nodes), was_or_were(nodes), job->queue->partition->name,
			  supply.nodes, aside);
	else if (!job_explain_traits(core, job, OUTLOOK_IN_THEORY, error) &&
		 !explain_small_nodes(core, job, &supply, error) &&
		 !explain_memory(core, job, &supply, error) &&
		 !shortage_explain_generics(&supply.shortage, holder, error) &&
		 !shortage_explain_shape(&supply.shortage, holder, error) &&
		 !shortage_explain_mixture(&supply.shortage, holder, error))
		explain_shortage(job, &supply, aside, error);
	error_prefix(error, UNAVAILABLE);
	return -EINVAL;
}

/* Describes the first of `nodes` that the job is kept from, and names the rest. NULL if none. */
static char *describe_missing(const struct core *core, const struct bitmap *nodes)
{
	AUTO(hostlist) others = hostlist_create();
	AUTO_BUFFER struct buffer text = {0};

	BITMAP_FOR_EACH(index, nodes) {
		const struct node *node = &core->nodes[index];

		if (node_is_expected(node))
			continue;
		if (buffer_size(&text))
			hostlist_append(others, node->conf->name);
		else if (node_down_reason(node))
			buffer_printf(&text, "%s is down: %s", node->conf->name,
				      node_down_reason(node));
		else if (node->power != POWER_ON)
			buffer_printf(&text, "%s is not powered up", node->conf->name);
		else if (node_is_drained(node) || node_is_failing(node))
			buffer_printf(&text, "%s is %s: %s", node->conf->name,
				      node_is_drained(node) ? "drained" : "failing",
				      node_foremost_mark(node).reason);
		else
			buffer_printf(&text, "%s is not responding", node->conf->name);
	}
	if (hostlist_count(others)) {
		AUTO_FREE char *names = hostlist_format(others);

		buffer_printf(&text, "; also unavailable: %s", names);
	}
	return buffer_size(&text) ? buffer_take_text(&text) : NULL;
}

char *job_explain_unavailable(const struct core *core, const struct job *job)
{
	AUTO(bitmap) suitable = job_suitable_nodes(core, job);
	AUTO_FREE char *missing = NULL;
	struct error error;

	if (job->filter.required)
		missing = describe_missing(core, job->filter.required);
	if (!missing)
		missing = describe_missing(core, suitable);
	if (!missing && job_explain_traits(core, job, OUTLOOK_IN_TURN, &error))
		missing = xstrdup(error.text);
	return xasprintf("Required node not available: %s",
			 missing ?: "too few that suit the job are in service");
}
