/* A job's time limit, the reminders ahead of it and its deadline (manual, §4.2.1); and
 * InactiveLimit. */
#include "ctl/core/manage/clock.h"

#include "base/text/duration.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/mail.h"
#include "ctl/core/policy/policy.h"
#include "wire/message.h"

/* A holder is asked so often within InactiveLimit. */
enum { PROBES = 4 };

/* Course.reminders has a bit for each, by its place here. */
static const struct reminder {
	uint32_t mail; /* or 0 for the signal */
	int percent;
} reminders[] = {
	{0, 0},
	{YH__TERMS__MAIL__MAIL_TIME_LIMIT_50, 50},
	{YH__TERMS__MAIL__MAIL_TIME_LIMIT_80, 80},
	{YH__TERMS__MAIL__MAIL_TIME_LIMIT_90, 90},
	{YH__TERMS__MAIL__MAIL_TIME_LIMIT, 100},
};

/* The run time at which that reminder is due; or NEVER if it is not wanted, or has been given. */
static int64_t reminder_time(const struct job *job, size_t place)
{
	const struct reminder *reminder = &reminders[place];
	const Yh__Terms *terms = job_terms(job);
	int64_t limit = job->time_limit * SECOND;

	if (job->time_limit == DURATION_UNLIMITED || job_course(job)->reminders & 1u << place)
		return NEVER;
	if (reminder->mail)
		return terms->mail_types & reminder->mail ? limit / 100 * reminder->percent : NEVER;
	if (!terms->warning)
		return NEVER;
	/* One that is due from the start would come before the program could be ready for it. */
	return terms->warning->seconds < job->time_limit ? limit - terms->warning->seconds * SECOND
							 : limit / 2;
}

/*
 * A launch that was on its way as the job was suspended has missed that order. So it is repeated,
 * with pauses that double.
 */
static int64_t next_by_wall(const struct core *core, const struct job *job)
{
	int64_t now = core->now.wall, next = job_ending_time(core, job);

	if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
		return now + MAX(now - job_course(job)->switched, SECOND);
	for (size_t place = 0; place < ARRAY_SIZE(reminders); place++)
		next = MIN(next, reminder_time(job, place));
	return next == NEVER ? NEVER : now + next - job_run_time(job, now);
}

static void set_alarm(struct core *core, struct alarm *alarm, int64_t wall)
{
	agenda_set(&core->agenda, alarm, core_steady_time(core, wall));
}

void job_plan_clock(struct core *core, struct job *job)
{
	int64_t cutoff = MIN(job_reservation_cutoff(core, job), job_grace_cutoff(job));

	cutoff = MIN(cutoff, job_terms(job)->deadline ?: NEVER);
	set_alarm(core, &job->alarm, MIN(next_by_wall(core, job), cutoff));
}

void step_plan_clock(struct core *core, struct step *step)
{
	uint32_t limit = demand_time_limit(step->demand, DURATION_UNLIMITED);
	bool runs_out =
		limit != DURATION_UNLIMITED && step->job->state != YH__JOB_STATE__JOB_SUSPENDED;

	set_alarm(core, &step->alarm,
		  runs_out ? step->started + step->paused + limit * SECOND : NEVER);
}

void job_set_time_limit(struct core *core, struct job *job, uint32_t seconds)
{
	int64_t used = job_run_time(job, core->now.wall);
	uint32_t given = job_course(job)->reminders;

	job->time_limit = seconds;
	for (size_t place = 0; given && place < ARRAY_SIZE(reminders); place++) {
		job->course->reminders &= ~(1u << place);
		if (reminder_time(job, place) <= used)
			job->course->reminders |= given & 1u << place;
	}
	job_recharge(core, job);
	job_plan_clock(core, job);
	plan_note_claim(core, &job->claim);
}

char *describe_time_limit(uint32_t seconds)
{
	char text[DURATION_TEXT_SIZE];

	return xasprintf("reached its time limit of %s", duration_format(seconds, text));
}

static void remind(struct core *core, struct job *job, size_t place)
{
	Yh__Store__Course *course = course_edit(job);

	MESSAGE_SET(course, reminders, course->reminders | 1u << place);
	journal_save(core, &job->record, CHANGES_URGENT);
	if (reminders[place].mail) {
		mail_remind(core, job, reminders[place].percent);
	} else {
		MESSAGE_SET(course, owes_warning, true);
		duty_owe(core, job, DUTY_WARNING);
	}
}

void job_watch_clock(struct core *core, struct job *job)
{
	int64_t used = job_run_time(job, core->now.wall);

	for (size_t place = 0; place < ARRAY_SIZE(reminders); place++)
		if (reminder_time(job, place) <= used)
			remind(core, job, place);
	if (used >= job_ending_time(core, job)) {
		AUTO_FREE char *why = describe_time_limit(job->time_limit);

		job_end(core, job, YH__JOB_STATE__JOB_TIMEOUT, YH__STORE__REASON__TIME_LIMIT, why);
	} else if (core->now.wall >= (job_terms(job)->deadline ?: NEVER)) {
		job_end(core, job, YH__JOB_STATE__JOB_DEADLINE, YH__STORE__REASON__DEADLINE,
			"reached its deadline");
	} else if (core->now.wall >= job_reservation_cutoff(core, job)) {
		job_end(core, job, YH__JOB_STATE__JOB_TIMEOUT, YH__STORE__REASON__TIME_LIMIT,
			"reached the end of its reservation");
	} else {
		if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
			duty_owe(core, job, DUTY_SUSPENSION);
		job_plan_clock(core, job);
	}
}

void idleness_plan(struct core *core)
{
	int64_t limit = core->conf->jobs.inactive_limit * SECOND;
	int64_t due = MIN(core->now.steady + limit / PROBES, alarm_time(&core->idle_alarm));

	core->idle_alarm.kind = ALARM_IDLENESS;
	agenda_set(&core->agenda, &core->idle_alarm, limit ? due : NEVER);
}

/* A holder that is gone altogether is left to its lease, which lapses sooner. */
static bool must_answer(const struct job *job)
{
	return job->state == YH__JOB_STATE__JOB_RUNNING && !job->step_count &&
	       !list_is_empty(&job->lease.holders) && !job_is_preparing(job) &&
	       !(job->queue && job->queue->partition->root_only);
}

void idleness_watch(struct core *core)
{
	AUTO_RANGESET struct rangeset silent = {0};

	LIST_FOR_EACH(struct job, job, &core->running, item) {
		if (!must_answer(job))
			job->lease.unanswered = 0;
		else if (job->lease.unanswered++ < PROBES)
			lease_notify(core, &job->lease);
		else
			rangeset_add(&silent, job->id);
	}
	RANGESET_FOR_EACH(id, &silent) {
		struct job *job = core_find_job(core, id);

		if (!state_has_ended(job->state))
			job_end(core, job, YH__JOB_STATE__JOB_TIMEOUT,
				YH__STORE__REASON__INACTIVE_LIMIT,
				"ran no step, and its command did not answer within InactiveLimit");
	}
	idleness_plan(core);
}

void core_hear_holder(struct core *core, uint32_t id)
{
	struct job *job = core_find_job(core, id);

	if (job)
		job->lease.unanswered = 0;
}
