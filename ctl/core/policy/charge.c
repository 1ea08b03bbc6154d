/* Counts jobs against their patrons. A job remembers what it has been counted as. */
#include <string.h>

#include "base/text/duration.h"
#include "ctl/acct/registry/lineage.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/policy/policy.h"

struct charge {
	struct leaves leaves;
	uint32_t submitted;
	struct holdings_charged *running; /* once it has started */
};

struct holdings_charged {
	struct amounts held;
	double factor;	/* 0 while it is suspended */
	double ends_at; /* in seconds, on the wall's clock */
};

static struct patron *find_qos(const struct core *core, const struct job *job, char *name)
{
	if (!name || !registry_find(&core->policy->registry, KEY(QOS, .name = name)))
		return NULL;
	return patron_get(core->policy, KEY(QOS, .name = name, .user = job->identity->user));
}

struct leaves job_find_leaves(const struct core *core, const struct job *job)
{
	const Yh__Terms *terms = job_terms(job);
	const struct conf_partition *partition = job->queue ? job->queue->partition : NULL;
	const Yh__Entity *association = association_for_job(
		&core->policy->registry, core->policy->cluster, terms->account ?: "",
		job->identity->user, partition ? partition->name : "");
	struct leaves leaves = {{
		[LEAF_PARTITION_QOS] = find_qos(core, job, partition ? partition->own_qos : NULL),
		[LEAF_QOS] = find_qos(core, job, terms->qos),
		[LEAF_ASSOCIATION] =
			association ? patron_get(core->policy, entity_key(*association)) : NULL,
	}};

	if (leaves.each[LEAF_PARTITION_QOS] == leaves.each[LEAF_QOS])
		leaves.each[LEAF_PARTITION_QOS] = NULL;
	return leaves;
}

struct amounts job_amounts(const struct job *job)
{
	return (struct amounts){{
		[RESOURCE(CPUS)] = job->cpu_count,
		[RESOURCE(MEMORY)] = job->memory,
		[RESOURCE(NODES)] = job->node_count,
		[RESOURCE(GPUS)] = job->gpu_count,
		[RESOURCE(JOBS)] = 1,
	}};
}

double job_usage_factor(const struct core *core, const struct job *job)
{
	char *name = job_terms(job)->qos;
	const Yh__Entity *qos = registry_find(&core->policy->registry, KEY(QOS, .name = name));
	const char *factor = qos ? entity_text(qos, "UsageFactor") : NULL;

	return factor ? strtod(factor, NULL) : 1;
}

static void count_running(const struct core *core, struct patron *patron,
			  const struct holdings_charged *running, int sign)
{
	struct spending *spending = &patron->spending;

	patron_settle_up(core, patron);
	for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
		double rate = sign * running->factor * (double)running->held.of[resource];

		patron->held.of[resource] += sign * running->held.of[resource];
		spending->rate[resource] += rate;
		spending->due[resource] += rate * running->ends_at;
	}
	/* So that no error of rounding stays for good. */
	if (!patron->held.of[RESOURCE(JOBS)]) {
		memset(spending->rate, 0, sizeof(spending->rate));
		memset(spending->due, 0, sizeof(spending->due));
	}
}

static void count(const struct core *core, const struct charge *charge, int sign)
{
	for (int leaf = 0; leaf < LEAF_COUNT; leaf++) {
		for (struct patron *patron = charge->leaves.each[leaf]; patron;
		     patron = patron->parent) {
			patron->submitted += sign * (uint64_t)charge->submitted;
			if (charge->running)
				count_running(core, patron, charge->running, sign);
		}
	}
}

void job_discharge(struct core *core, struct job *job)
{
	AUTO_FREE struct charge *charge = TAKE(job->charge);

	if (!charge)
		return;
	count(core, charge, -1);
	if (charge->running || state_has_ended(job->state))
		limits_make_way(core, &charge->leaves);
	free(charge->running);
}

static struct holdings_charged *describe_running(const struct core *core, const struct job *job)
{
	int64_t now = core->now.wall;
	int64_t left = job->time_limit * SECOND - job_run_time(job, now);
	struct holdings_charged running = {
		.held = job_amounts(job),
		.factor =
			job->state == YH__JOB_STATE__JOB_RUNNING ? job_usage_factor(core, job) : 0,
		.ends_at = (double)(now + left) / SECOND,
	};

	return xmemdup(&running, sizeof(running));
}

void job_recharge(struct core *core, struct job *job)
{
	job_discharge(core, job);
	if (state_has_ended(job->state))
		return;
	job->charge = NEW(struct charge);
	job->charge->leaves = job_find_leaves(core, job);
	job->charge->submitted = job_size(job);
	if (job->state != YH__JOB_STATE__JOB_PENDING)
		job->charge->running = describe_running(core, job);
	count(core, job->charge, 1);
}
