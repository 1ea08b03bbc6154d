/* Counts jobs against their patrons. A job remembers what it has been counted as. */
#include <string.h>

#include "base/text/duration.h"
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
