/* Time limits, as the scheduler has to reckon with them. */
#include "ctl/core/job/span.h"

#include "base/text/duration.h"

int64_t job_ending_time(const struct core *core, const struct job *job)
{
	uint32_t minutes =
		job->queue ? job->queue->partition->over_time_limit : CONF_AS_THE_CLUSTER;

	if (minutes == CONF_AS_THE_CLUSTER)
		minutes = core->conf->jobs.over_time_limit;
	if (job->time_limit == DURATION_UNLIMITED || minutes == CONF_UNLIMITED)
		return NEVER;
	return (job->time_limit + (int64_t)minutes * 60) * SECOND;
}

int64_t job_reservation_cutoff(const struct core *core, const struct job *job)
{
	uint32_t minutes = core->conf->scheduling.reservation_overrun;
	int64_t end = job_course(job)->reservation_end;

	return end && minutes != CONF_UNLIMITED ? end + (int64_t)minutes * 60 * SECOND : NEVER;
}

int64_t job_grace_cutoff(const struct job *job)
{
	return job_course(job)->grace_end ?: NEVER;
}

/* Where jobs may overrun for ever, their limits are still the best guess. */
int64_t job_span(const struct core *core, const struct job *job)
{
	int64_t ending = job_ending_time(core, job);

	if (job->time_limit == DURATION_UNLIMITED)
		return 2 * INDEFINITE;
	return MAX(ending == NEVER ? job->time_limit * SECOND : ending, SECOND);
}

int64_t job_expected_end(const struct core *core, const struct job *job)
{
	int64_t now = core->now.wall, end = now + INDEFINITE;

	if (job->time_limit != DURATION_UNLIMITED && job->state == YH__JOB_STATE__JOB_RUNNING)
		end = now + job_span(core, job) - job_run_time(job, now);
	end = MIN(end, MIN(job_reservation_cutoff(core, job), job_grace_cutoff(job)));
	return MAX(end, now + SECOND);
}

int64_t job_switch_patience(const struct core *core, const struct job *job)
{
	const Yh__Demand *demand = job->request->demand;
	uint32_t most = core->conf->scheduling.parameters.switch_wait;

	if (!demand->switches || !core->conf->switch_count)
		return 0;
	return (job->eligible ?: core->now.wall) +
	       (demand->has_switch_wait ? MIN(demand->switch_wait, most) : most) * SECOND;
}
