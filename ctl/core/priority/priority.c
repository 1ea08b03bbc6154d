/* Gathers what a job's priority and rank are worked out from. */
#include "ctl/core/priority/priority.h"

#include <math.h>

#include "ctl/acct/registry/lineage.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/policy/patrons.h"

/* Of short_first. */
#define GUARD_SHARE 0.4
#define WAIT_HALF_LIFE (double)(180 * 86400 * SECOND)
enum { LEAST_GUARD = 600, MOST_GUARD = 7 * 86400 };

struct priorities *priorities_create(void)
{
	struct priorities *priorities = NEW(struct priorities);

	priorities->alarm.kind = ALARM_PRIORITY;
	return priorities;
}

void priorities_destroy(struct priorities *priorities)
{
	shares_destroy(priorities->shares);
	free(priorities);
}

/* A new era has every queued job examined again, in slices. */
void priorities_expire(struct core *core)
{
	core->priorities->as_of = 0;
	core->node_era++;
}

static uint32_t priority_of_qos(const Yh__Entity *qos)
{
	return qos ? strtoul(entity_text(qos, "Priority") ?: "0", NULL, 10) : 0;
}

static const Yh__Entity *find_qos(const struct core *core, const struct job *job)
{
	return registry_find(&core->policy->registry, KEY(QOS, .name = job_terms(job)->qos));
}

static const struct priorities *bring_up_to_date(const struct core *core)
{
	struct priorities *priorities = core->priorities;
	const struct registry *registry = &core->policy->registry;

	if (priorities->as_of)
		return priorities;
	priorities->as_of = core->now.wall;
	priorities->most_job_factor = priorities->most_of_qos = 0;
	FOR_EACH_QUEUE(queue, core)
		priorities->most_job_factor =
			MAX(priorities->most_job_factor, partition_job_factor(queue->partition));
	REGISTRY_FOR_EACH(qos, registry, KIND(QOS))
		priorities->most_of_qos = MAX(priorities->most_of_qos, priority_of_qos(qos));
	shares_destroy(TAKE(priorities->shares));
	if (core->conf->scheduling.priority.weights[FACTOR_FAIR_SHARE])
		priorities->shares = shares_reckon(core);
	return priorities;
}

static void find_factors(const struct core *core, const struct job *job,
			 const struct conf_partition *partition, double factors[FACTOR_COUNT])
{
	const struct conf_priority *conf = &core->conf->scheduling.priority;
	const struct priorities *priorities = bring_up_to_date(core);
	const Yh__Entity *association = association_for_job(
		&core->policy->registry, core->policy->cluster, job_terms(job)->account ?: "",
		job->identity->user, partition->name);
	int64_t age = job->eligible ? priorities->as_of - job->eligible : 0;
	const struct proportion measures[FACTOR_COUNT] = {
		[FACTOR_AGE] = {(double)age / SECOND, conf->max_age},
		[FACTOR_FAIR_SHARE] = {shares_factor(priorities->shares, association), 1},
		[FACTOR_SIZE] = {job->node_count, core->conf->node_count},
		[FACTOR_PARTITION] = {partition_job_factor(partition), priorities->most_job_factor},
		[FACTOR_QOS] = {priority_of_qos(find_qos(core, job)), priorities->most_of_qos},
	};

	priority_find_factors(conf, measures, factors);
}

void job_find_factors(const struct core *core, const struct job *job, double factors[FACTOR_COUNT])
{
	find_factors(core, job, job->queue->partition, factors);
}

static uint32_t weigh(const struct core *core, const struct job *job, const struct queue *queue,
		      const Yh__Terms *terms)
{
	const struct conf_priority *conf = &core->conf->scheduling.priority;
	double factors[FACTOR_COUNT] = {0};

	if (terms->priority)
		return terms->priority;
	if (queue && priority_is_weighted(conf))
		find_factors(core, job, queue->partition, factors);
	return priority_weigh(conf, factors, terms->nice);
}

uint32_t job_weigh(const struct core *core, const struct job *job, const Yh__Terms *terms)
{
	return weigh(core, job, job->queue, terms);
}

static double longest_wait(const struct core *core)
{
	const struct priorities *priorities = core->priorities;

	return priorities->longest_wait *
	       exp2((double)(priorities->longest_noted - core->now.wall) / WAIT_HALF_LIFE);
}

void priorities_note_start(struct core *core, const struct job *job)
{
	double wait = (double)(job->started - (job->eligible ?: job->started)) / SECOND;

	if (!core->conf->scheduling.parameters.short_first || wait <= longest_wait(core))
		return;
	core->priorities->longest_wait = wait;
	core->priorities->longest_noted = core->now.wall;
}

/*
 * The guard follows the site's own scale of time. It cannot feed on itself, since it is well below
 * the wait that it is taken from.
 */
static uint32_t choose_guard(const struct core *core)
{
	uint32_t given = core->conf->scheduling.parameters.short_first_guard;

	return given
		       ?: (uint32_t)MIN(MAX(GUARD_SHARE * longest_wait(core), LEAST_GUARD),
					MOST_GUARD);
}

int64_t job_guard_time(const struct core *core, const struct job *job)
{
	if (!core->conf->scheduling.parameters.short_first || job_terms(job)->priority)
		return 0;
	return (job->eligible ?: core->now.wall) + (job->guard ?: choose_guard(core)) * SECOND;
}

/* Preempting is transitive, so a QOS has more victims than any of its victims. */
static uint32_t count_victims(const struct core *core, const struct job *job)
{
	const Yh__Entity *qos =
		core->conf->scheduling.preempt_type == PREEMPT_BY_QOS ? find_qos(core, job) : NULL;
	AUTO_STRINGS struct strings victims = {0};

	if (qos)
		qos_list_victims(&core->policy->registry, qos, &victims);
	return victims.count;
}

struct rank job_rank(const struct core *core, const struct job *job, struct queue *queue)
{
	/* By area alone wide jobs would wait too long, and by time alone too many others for them.
	 */
	double bulk = sqrt(job->cpu_count) * job->time_limit;
	uint32_t seniority = job_seniority(job);

	return (struct rank){
		.might = count_victims(core, job),
		.bulk = core->now.wall < job_guard_time(core, job)
				? (uint32_t)MIN(bulk + 1, UINT32_MAX)
				: 0,
		.priority = weigh(core, job, queue, job_terms(job)),
		.seniority = seniority,
		/* The record with an array's own id keeps its last tasks. */
		.place = job->id == seniority ? UINT32_MAX : job->id,
	};
}

void job_prioritize(struct core *core, struct job *job)
{
	const struct conf_priority *conf = &core->conf->scheduling.priority;
	struct priorities *priorities = core->priorities;

	if (!job->eligible || !core->conf->scheduling.parameters.short_first)
		job->guard = 0;
	else if (!job->guard)
		job->guard = choose_guard(core);
	job->priority = job->ticket_count ? 0 : job_weigh(core, job, job_terms(job));
	for (uint32_t i = 0; i < job->ticket_count; i++)
		job->priority =
			MAX(job->priority, weigh(core, job, job->tickets[i].queue, job_terms(job)));
	if (priorities->as_of && alarm_time(&priorities->alarm) == NEVER)
		agenda_set(&core->agenda, &priorities->alarm,
			   core->now.steady + MAX(conf->period, 60) * SECOND);
}
