/* The passing of time: what each deadline means when it comes. */
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/node/node.h"
#include "ctl/core/node/power.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/preempt/preempt.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/step/step.h"
#include "ctl/core/trigger/trigger.h"

enum { ALARMS_PER_SLICE = 256 };

static void job_alarm(struct core *core, struct alarm *alarm)
{
	struct job *job = CONTAINER_OF(alarm, struct job, alarm);

	if (job->state == YH__JOB_STATE__JOB_PENDING) {
		if (!job->announced)
			job_announce(core, job);
		job_reconsider(core, job);
	} else if (!state_has_ended(job->state) && core->now.wall >= job_grace_cutoff(job)) {
		preempt_evict(core, job);
	} else if (!state_has_ended(job->state)) {
		job_watch_clock(core, job);
	} else if (job->list == &core->finished) {
		job_purge(core, job);
	} else {
		job_check_completion(core, job);
	}
}

static void step_alarm(struct core *core, struct alarm *alarm)
{
	struct step *step = CONTAINER_OF(alarm, struct step, alarm);
	AUTO_FREE char *why = describe_time_limit(step->demand->time_limit);

	step_end(core, step, YH__JOB_STATE__JOB_TIMEOUT, why);
}

static void lease_alarm(struct core *core, struct alarm *alarm)
{
	static const char why[] = "lost contact with the command that asked for it";
	struct lease *lease = CONTAINER_OF(alarm, struct lease, lapse);

	if (lease->step)
		step_end(core, lease->step, YH__JOB_STATE__JOB_CANCELLED, why);
	else if (lease->job->state == YH__JOB_STATE__JOB_PENDING)
		job_end(core, lease->job, YH__JOB_STATE__JOB_CANCELLED, YH__STORE__REASON__NONE,
			why);
	else
		job_end(core, lease->job, YH__JOB_STATE__JOB_TIMEOUT,
			YH__STORE__REASON__INACTIVE_LIMIT, why);
}

static void nodes_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	node_watch(core);
}

static void health_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	core->health_check_wanted = true;
	node_plan_health_check(core);
}

static void idle_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	idleness_watch(core);
}

static void policy_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	limits_enforce(core);
}

static void priority_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	spending_check_reset(core);
	priorities_expire(core);
}

static void reservations_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	reservations_watch(core);
}

static void retry_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	core->freed = true;
}

static void power_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	power_watch(core);
}

static void triggers_alarm(struct core *core, struct alarm *alarm UNUSED)
{
	core->triggers->have_news = true;
}

static void (*const rings[])(struct core *core, struct alarm *alarm) = {
	[ALARM_JOB] = job_alarm,
	[ALARM_STEP] = step_alarm,
	[ALARM_LEASE] = lease_alarm,
	[ALARM_NODES] = nodes_alarm,
	[ALARM_HEALTH] = health_alarm,
	[ALARM_IDLENESS] = idle_alarm,
	[ALARM_POLICY] = policy_alarm,
	[ALARM_PRIORITY] = priority_alarm,
	[ALARM_RESERVATIONS] = reservations_alarm,
	[ALARM_RETRY] = retry_alarm,
	[ALARM_POWER] = power_alarm,
	[ALARM_TRIGGERS] = triggers_alarm,
};

void core_set_time(struct core *core, struct instant now)
{
	core->now = now;
}

void core_advance(struct core *core)
{
	for (int rung = 0; rung < ALARMS_PER_SLICE; rung++) {
		struct alarm *alarm = agenda_take_due(&core->agenda, core->now.steady);

		if (!alarm)
			break;
		rings[alarm->kind](core, alarm);
	}
	schedule_run(core);
	triggers_watch(core);
}

int64_t core_next_deadline(const struct core *core)
{
	return MIN(schedule_next_deadline(core), agenda_next(&core->agenda));
}
