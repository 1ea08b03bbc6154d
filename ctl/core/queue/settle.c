/* What bars a job outright, whatever is free. Whatever lifts a bar calls job_reconsider. */
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

#define NO_BAR YH__STORE__REASON__NONE

static Yh__Store__Reason check_hold(const struct core *core UNUSED, const struct job *job)
{
	if (job->hold == YH__STORE__HOLD__HELD_BY_USER)
		return YH__STORE__REASON__JOB_HELD_USER;
	return job->hold ? YH__STORE__REASON__JOB_HELD_ADMIN : NO_BAR;
}

static Yh__Store__Reason check_dependency(const struct core *core UNUSED, const struct job *job)
{
	if (!job->dependency)
		return NO_BAR;
	return dependency_standing(job, core->now.wall) == STANDING_FAILED
		       ? YH__STORE__REASON__DEPENDENCY_NEVER_SATISFIED
		       : YH__STORE__REASON__DEPENDENCY;
}

static Yh__Store__Reason check_begin(const struct core *core, const struct job *job)
{
	return job_terms(job)->begin > core->now.wall ? YH__STORE__REASON__BEGIN_TIME : NO_BAR;
}

static Yh__Store__Reason check_reservation(const struct core *core, const struct job *job)
{
	const struct reservation *reservation = job_reservation(core, job);

	if (!reservation)
		return job_terms(job)->reservation ? YH__STORE__REASON__RESERVATION_DELETED
						   : NO_BAR;
	return reservation->is_active ? NO_BAR : YH__STORE__REASON__RESERVATION;
}

/* Two runs of a job are never under way at once, as far as can be known. */
static Yh__Store__Reason check_earlier_runs(const struct core *core, const struct job *job)
{
	FOR_EACH_RUN(entry, core, job->id) {
		const struct job *run = CONTAINER_OF(entry, struct job, entry);

		if (run->superseded && !run->concluded)
			return YH__STORE__REASON__CLEANING;
	}
	return NO_BAR;
}

static Yh__Store__Reason check_throttle(const struct core *core UNUSED, const struct job *job)
{
	return job_is_throttled(job) ? YH__STORE__REASON__JOB_ARRAY_TASK_LIMIT : NO_BAR;
}

static Yh__Store__Reason (*const checks[])(const struct core *core, const struct job *job) = {
	check_hold,	   check_dependency,   check_begin,
	check_reservation, check_earlier_runs, check_throttle,
};

/* Returns whether that has ended the job. */
static bool settle_dependency(struct core *core, struct job *job)
{
	const Yh__Terms *terms = job_terms(job);

	for (struct rangeset tasks = {0}; dependency_find_decided(job, &tasks);) {
		array_set_apart(core, job, &tasks);
		rangeset_release(&tasks);
	}
	enum standing standing = dependency_standing(job, core->now.wall);

	if (standing == STANDING_MET)
		dependency_destroy(TAKE(job->dependency));
	if (standing != STANDING_FAILED)
		return false;
	if (!job->dependency->has_failed)
		job_report(core, job, JOB_STRANDED_BY_DEPENDENCY);
	job->dependency->has_failed = true;
	if (!(terms->has_kill_on_invalid_dependency
		      ? terms->kill_on_invalid_dependency
		      : core->conf->scheduling.parameters.kills_on_invalid_dependency))
		return false;
	job_end(core, job, YH__JOB_STATE__JOB_CANCELLED,
		YH__STORE__REASON__DEPENDENCY_NEVER_SATISFIED,
		"was cancelled because its dependency can never be satisfied");
	return true;
}

void job_settle(struct core *core, struct job *job)
{
	Yh__Store__Reason bar = NO_BAR;

	if (core->now.wall >= job_latest_start(job)) {
		job_end(core, job, YH__JOB_STATE__JOB_DEADLINE, YH__STORE__REASON__DEADLINE,
			"could no longer end before its deadline");
		return;
	}
	if (job->dependency && settle_dependency(core, job))
		return;
	for (size_t i = 0; !bar && i < ARRAY_SIZE(checks); i++)
		bar = checks[i](core, job);
	/* A job does not age while it is held. */
	job->eligible = job->hold ? 0 : job->eligible ?: bar ? 0 : core->now.wall;
	job_prioritize(core, job);
	job_plan_waiting(core, job);
	job_move(job, bar ? NULL : &core->unexamined);
	if (bar)
		job_keep_waiting(core, job, bar, NULL);
	else if ((job->ticket_count > 1 && !job->components) || !limits_bar(core, job->tickets))
		tickets_enqueue(core, job);
}
