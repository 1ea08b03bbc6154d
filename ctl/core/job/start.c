/* Gives a job its nodes. */
#include "base/text/duration.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/launch.h"
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/node/power.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/step/step.h"

void job_occupy(struct core *core, struct job *job)
{
	struct claim *claim = &job->claim;

	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].state == SHARE_IN_USE)
			claim_occupy(core, claim, &claim->shares[i]);
	if (!job->concluded)
		licenses_take(core, job);
	job->step_usage = xcalloc(claim->count, sizeof(*job->step_usage));
	job_move(job, &core->running);
	script_plan(core, job);
	core->wants_checkpoints |=
		job->request->demand->checkpoint_interval || job_course(job)->grace_end;
	job_plan_clock(core, job);
}

void job_start(struct core *core, struct job *job, struct selection *selection)
{
	struct claim *claim = &job->claim;
	int64_t deadline = job_terms(job)->deadline;

	tickets_release(job);
	job_commit_to_partition(job);
	if (deadline && core->now.wall + job->time_limit * SECOND > deadline)
		job->time_limit = MIN(MAX((deadline - core->now.wall) / SECOND, 1), INT32_MAX);
	if (selection)
		claim_fill(core, claim, selection, job_stock_now);
	claim->nodes = claim_format(core, claim);
	job_measure(job, claim);

	job->state = YH__JOB_STATE__JOB_RUNNING;
	job->reason = YH__STORE__REASON__NONE;
	job->started = core->now.wall;
	job->announced = true;
	free(TAKE(job->why));
	filter_release(&job->filter);
	reservation_bind(core, job);
	priorities_note_start(core, job);
	power_wake_for(core, job);
	job_owe_hook(core, job, YH__STORE__HOOK__PROLOG);
	job_occupy(core, job);
	job_recharge(core, job);
	limits_watch(core, job);

	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u of %s started on %s", job->id, job->identity->user,
		       claim->nodes);
	journal_note_decision(core, job);
	if (job->request->with_step)
		step_start_with_job(core, job);
	lease_notify(core, &job->lease);
	array_follow(core, job);
	dependents_review(core, job);
	job_report(core, job, JOB_STARTED);
}
