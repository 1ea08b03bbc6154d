/* Sizes a job and holds it against its partition: on submission, and under a new configuration. */
#include <string.h>

#include "base/set/hostlist.h"
#include "base/text/duration.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/het/job.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/constraint.h"
#include "wire/message.h"

static int check_required_nodes(const struct core *core, const struct job *job, struct error *error)
{
	const struct conf_partition *partition = job->queue->partition;

	if (!job->filter.required)
		return 0;
	BITMAP_FOR_EACH(node, job->filter.required)
		if (!bitmap_test(partition->nodes, node))
			return FAIL(error, EINVAL, UNAVAILABLE ": %s is not in partition %s",
				    core->conf->nodes[node].name, partition->name);
	return 0;
}

/* Without -N and -n, a job is as large as it has to be. */
static void grow_unsized(struct job *job)
{
	struct need *need = &job->need;
	struct constraint constraint;

	if (need->wide || need->tasks)
		return;
	constraint_parse(job->request->demand->constraint, &constraint, NULL);
	need->max_nodes = MAX(need->max_nodes, constraint_quota_sum(&constraint));
	need->max_nodes = MAX(need->max_nodes, job->queue->partition->min_nodes);
}

static int apply_node_limits(struct job *job, struct error *error)
{
	const struct conf_partition *partition = job->queue->partition;
	struct need *need = &job->need;
	bool is_over = need->min_nodes > partition->max_nodes;
	uint32_t asked = is_over ? need->min_nodes : need->max_nodes;

	if (is_over || need->max_nodes < partition->min_nodes)
		return FAIL(
			error, EINVAL,
			"Node count specification invalid: %u node%s %s asked for, and partition "
			"%s %s %u",
			asked, plural(asked), was_or_were(asked), partition->name,
			is_over ? "allows at most" : "requires at least",
			is_over ? partition->max_nodes : partition->min_nodes);
	need->min_nodes = MAX(need->min_nodes, partition->min_nodes);
	need->max_nodes = MIN(need->max_nodes, partition->max_nodes);
	return 0;
}

static int apply_time_limit(struct job *job, struct error *error)
{
	const struct conf_partition *partition = job->queue->partition;
	const Yh__Demand *demand = job->request->demand;
	uint32_t usual = partition->default_time ? partition->default_time : partition->max_time;
	char asked[DURATION_TEXT_SIZE], allowed[DURATION_TEXT_SIZE];

	job->time_limit =
		MAX(demand_time_limit(demand, MIN(usual, partition->max_time)), demand->least_time);
	if (demand->least_time)
		job->time_limit =
			MAX(MIN(job->time_limit, partition->max_time), demand->least_time);
	if (job->time_limit > partition->max_time)
		return FAIL(error, EINVAL,
			    "Requested time limit is invalid: %s was asked for, and partition %s "
			    "allows %s",
			    duration_format(job->time_limit, asked), partition->name,
			    duration_format(partition->max_time, allowed));
	return 0;
}

/* Returns the limit that it is over, if any, and then sets `error`. */
static Yh__Store__Reason apply_limits(struct job *job, struct error *error)
{
	bool is_too_long = apply_time_limit(job, error) < 0;

	if (apply_node_limits(job, error) < 0)
		return YH__STORE__REASON__PARTITION_NODE_LIMIT;
	return is_too_long ? YH__STORE__REASON__PARTITION_TIME_LIMIT : YH__STORE__REASON__NONE;
}

char *job_explain_excess(const struct job *job)
{
	struct error error = {0};

	for (uint32_t i = 0; i < job_component_count(job); i++) {
		struct job trial = *job_component(job, i);

		if (apply_limits(&trial, &error))
			break;
	}
	return xstrdup(error.text);
}

static void apply_default_memory(const struct conf_partition *partition, Yh__Demand *demand)
{
	struct conf_memory usual = partition->default_memory, most = partition->max_memory;

	if (demand_names_memory(demand) || (!usual.amount && !most.amount))
		return;
	/* With no default a job gets the most, or it could use more by asking for nothing. */
	if (!usual.amount)
		usual = (struct conf_memory){most.per_cpu ? most.amount : 0, most.per_cpu};
	else if (most.amount && most.per_cpu == usual.per_cpu)
		usual.amount = MIN(usual.amount, most.amount);
	if (usual.per_cpu)
		MESSAGE_SET(demand, memory_per_cpu, usual.amount);
	else
		MESSAGE_SET(demand, memory_per_node, usual.amount);
}

static int check_memory(const struct job *job, struct error *error)
{
	const struct conf_partition *partition = job->queue->partition;
	const struct conf_memory *most = &partition->max_memory;
	uint32_t asked = most->per_cpu ? job->need.memory.per_cpu : job->need.memory.per_node;

	if (!most->amount || asked <= most->amount)
		return 0;
	return FAIL(error, EINVAL,
		    "Memory specification can not be satisfied: %u MB per %s were asked for, and "
		    "partition %s allows %u",
		    asked, most->per_cpu ? "CPU" : "node", partition->name, most->amount);
}

static int check_gpus(const struct job *job, struct error *error)
{
	const struct need *need = &job->need;

	if ((!need->gpus.cpus_each && !need->memory.per_gpu) || need_counts_gpus(need) ||
	    generics_total(job->filter.generics, GENERIC_GPU, ""))
		return 0;
	return FAIL(error, EINVAL, GENERICS_INVALID ": --%s-per-gpu was given without any GPU",
		    need->gpus.cpus_each ? "cpus" : "mem");
}

static int check_fit(const struct core *core, struct job *job, struct error *error)
{
	AUTO_SELECTION struct selection selection = {0};

	if (!job_fit(core, job, OUTLOOK_IN_THEORY, &selection))
		return job_explain_impossible(core, job, error);
	job_estimate(job, job->need.wide ? job->need.min_nodes : selection.chosen);
	limits_trim(core, job);
	return 0;
}

static int size_for(const struct core *core, struct job *job, struct queue *queue,
		    struct error *error)
{
	Yh__Demand demand = *job->request->demand;

	job->queue = queue;
	apply_default_memory(queue->partition, &demand);
	int result = check_required_nodes(core, job, error)
			     ?: need_of(&demand, filter_required_count(&job->filter),
					core->conf->max_tasks_per_node, &job->need, error)
			     ?: check_memory(job, error) ?: check_gpus(job, error);

	job->need.least_cpus_per_node = demand.min_cpus;
	grow_unsized(job);
	/* Packing saves CPUs for others, and whole nodes leave none to save. */
	if (job_takes_whole_nodes(core, job))
		job->need.packed = false;
	return result;
}

void job_adapt(const struct core *core, struct job *job, struct queue *queue)
{
	if (job->queue == queue || job->components)
		return;
	size_for(core, job, queue, NULL);
	apply_limits(job, NULL);
	limits_trim(core, job);
}

void job_commit_to_partition(struct job *job)
{
	if (!job_names_several_partitions(job))
		return;
	apply_default_memory(job->queue->partition, job->request->demand);
	job->partition = xstrdup(job->queue->partition->name);
}

static int issue_ticket(const struct core *core, struct job *job, const char *name,
			struct error *error)
{
	int index = conf_find_partition(core->conf, name);

	if (index < 0)
		return FAIL(error, ENXIO, "partition %s no longer exists", name);
	struct queue *queue = &core->queues[index];

	/* So the default stays as it was when the job was submitted. */
	if (!job_names_several_partitions(job))
		apply_default_memory(queue->partition, job->request->demand);
	int result = size_for(core, job, queue, error);

	if (result < 0)
		return result;
	Yh__Store__Reason excess = apply_limits(job, error);

	result = excess && core->conf->partition_limits != LIMITS_DEFERRED
			 ? -EINVAL
			 : check_fit(core, job, error);
	if (result < 0)
		return result;
	job->tickets = xrealloc(job->tickets, (job->ticket_count + 1) * sizeof(*job->tickets));
	job->tickets[job->ticket_count++] =
		(struct ticket){.job = job, .queue = queue, .excess = excess};
	return 0;
}

static int admit_ordinary(const struct core *core, struct job *job, struct error *error)
{
	AUTO_FREE char *names = xstrdup(job->request->partition);
	bool needs_all = core->conf->partition_limits == LIMITS_OF_ALL && !job->id;
	int result = filter_parse(core->conf, job->request->demand, &job->filter, error)
			     ?: job_check_features(core, job, error)
			     ?: licenses_check(core, job_terms(job)->licenses, error);

	if (result < 0)
		return result;
	for (char *rest = names; rest;) {
		result = issue_ticket(core, job, strsep(&rest, ","), error);
		if (result < 0 && needs_all)
			return result;
	}
	if (!job->ticket_count)
		return result;
	job_adapt(core, job, job->tickets[0].queue);
	return 0;
}

/* A node that has left the configuration need not be avoided. Returns whether there was one. */
static bool forget_lost_exclusions(const struct conf *conf, Yh__Demand *demand)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (!demand->exclude_nodes || hostlist_parse(demand->exclude_nodes, &names, NULL) < 0)
		return false;
	AUTO(hostlist) left = hostlist_create();

	for (uint32_t i = 0; i < hostlist_count(names); i++)
		if (conf_find_node(conf, hostlist_name(names, i, name)) >= 0)
			hostlist_append(left, name);
	if (hostlist_count(left) == hostlist_count(names))
		return false;
	free(demand->exclude_nodes);
	demand->exclude_nodes = hostlist_count(left) ? hostlist_format(left) : NULL;
	return true;
}

int job_admit(const struct core *core, struct job *job, struct error *error)
{
	return job->request->further ? het_admit(core, job, admit_ordinary, error)
				     : admit_ordinary(core, job, error);
}

void job_readmit(struct core *core, struct job *job)
{
	AUTO_FREE char *why = NULL;
	struct error refusal;

	tickets_release(job);
	filter_release(&job->filter);
	job->queue = NULL;
	job_own_demand(job);
	if (forget_lost_exclusions(core->conf, job->request->demand))
		journal_save(core, &job->record, CHANGES_LAZY);
	int result = job_admit(core, job, &refusal);

	job_share_demand(core, job);
	if (result == -ENXIO) {
		why = xasprintf("was cancelled because %s", refusal.text);
		job_end(core, job, YH__JOB_STATE__JOB_CANCELLED, YH__STORE__REASON__PARTITION_DOWN,
			why);
	} else if (result < 0) {
		why = xasprintf("can no longer run: %s", refusal.text);
		job_end(core, job, YH__JOB_STATE__JOB_FAILED, YH__STORE__REASON__BAD_CONSTRAINTS,
			why);
	} else {
		job_recharge(core, job);
		job_reconsider(core, job);
	}
}
