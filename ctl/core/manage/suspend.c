/* While a job is suspended its clocks stand still, and its new steps wait. */
#include "ctl/core/manage/suspend.h"

#include "ctl/core/claim.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/step/step.h"
#include "wire/message.h"

/* `pause` is how long it has just stood still. */
static void switch_to(struct core *core, struct job *job, Yh__JobState state, int64_t pause)
{
	Yh__Store__Course *course = course_edit(job);

	job->state = state;
	MESSAGE_SET(course, switches, course->switches + 1);
	MESSAGE_SET(course, switched, core->now.wall);
	MESSAGE_SET(course, paused, course->paused + pause);
	journal_save(core, &job->record, CHANGES_URGENT);
	duty_owe(core, job, DUTY_SUSPENSION);
	job_recharge(core, job);
	limits_watch(core, job);
	job_plan_clock(core, job);
	plan_note_claim(core, &job->claim);
	LIST_FOR_EACH(struct step, step, &job->started_steps, item) {
		if (state_has_ended(step->state))
			continue;
		step->paused += pause;
		journal_save(core, &step->record, CHANGES_URGENT);
		step_plan_clock(core, step);
	}
}

void job_suspend(struct core *core, struct job *job)
{
	switch_to(core, job, YH__JOB_STATE__JOB_SUSPENDED, 0);
	claim_lift_cpus(core, &job->claim);
	journal_remark(core, "job %u was suspended", job->id);
	job_report(core, job, JOB_SUSPENDED);
}

void job_resume(struct core *core, struct job *job)
{
	switch_to(core, job, YH__JOB_STATE__JOB_RUNNING,
		  MAX(core->now.wall - job_course(job)->switched, 0));
	job->course->is_displaced = false;
	claim_restore_cpus(core, &job->claim);
	LIST_FOR_EACH(struct step, step, &job->waiting_steps, item)
		if (!step->demand->exclusive)
			step_submit(core, step);
	step_serve_queue(core, job);
	journal_remark(core, "job %u was resumed", job->id);
	job_report(core, job, JOB_RESUMED);
}

void job_restore_suspension(struct core *core, struct job *job)
{
	if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
		claim_lift_cpus(core, &job->claim);
	if (job_course(job)->is_displaced)
		rangeset_add(&core->displaced, job->id);
	duties_renew(core, job);
}
