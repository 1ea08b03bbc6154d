/* The one way in which a job ends, and the return of its nodes. */
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/step/step.h"
#include "ctl/core/support/text.h"

/* It is kept for MinJobAge to be looked at; if that is 0, for good. */
void job_plan_purge(struct core *core, struct job *job)
{
	int64_t left = core->conf->min_job_age * SECOND - (core->now.wall - job->ended);
	/* On a whole second, so that many purges share a wake-up. */
	int64_t due = roundup(core->now.steady + MAX(left, 0), SECOND);

	if (job->script && job->lease.open)
		due = MAX(due, core->tokens_kept_until);
	agenda_set(&core->agenda, &job->alarm, core->conf->min_job_age ? due : NEVER);
}

/* Only now is its outcome final, since any of its nodes may yet have said that memory ran out. */
static void conclude(struct core *core, struct job *job)
{
	struct job *latest = core_find_job(core, job->id);

	if (job->concluded)
		return;
	job->concluded = true;
	licenses_give_back(core, job);
	journal_save(core, &job->record, CHANGES_LAZY);
	array_follow(core, job);
	dependents_review(core, job);
	if (job->superseded && latest)
		job_reconsider(core, latest);
	job_report(core, job, JOB_CONCLUDED);
}

static void plan_check(struct core *core, struct job *job)
{
	agenda_set(&core->agenda, &job->alarm,
		   job->concluded ? NEVER : roundup(core->now.steady + SECOND, SECOND));
}

void job_check_completion(struct core *core, struct job *job)
{
	bool is_awaited = false;

	for (uint32_t i = 0; i < job->claim.count && !is_awaited; i++)
		is_awaited = share_is_completing(core, &job->claim.shares[i]);
	if (!is_awaited)
		conclude(core, job);
	plan_check(core, job);
}

/* It holds nothing any more. */
static void retire(struct core *core, struct job *job)
{
	claim_drop_shares(&job->claim);
	job_move(job, &core->finished);
	job_plan_purge(core, job);
	conclude(core, job);
}

void job_vacate(struct core *core, struct job *job)
{
	struct claim *claim = &job->claim;

	job_move(job, NULL);
	plan_check(core, job);
	free(TAKE(job->step_usage));
	claim_restore_cpus(core, claim);
	for (uint32_t i = 0; i < claim->count; i++) {
		const struct share *share = &claim->shares[i];

		if (share->state == SHARE_IN_USE) {
			usage_subtract(&core->nodes[share->node].running, share);
			usage_add(&core->nodes[share->node].completing, share);
		}
	}
	if (claim->unreleased)
		claim_end(core, claim);
	else
		retire(core, job);
}

/* The job's own release covers them. */
static void end_steps(struct core *core, struct list *steps)
{
	LIST_FOR_EACH(struct step, step, steps, item) {
		if (step->state == YH__JOB_STATE__JOB_RUNNING)
			annals_note_step(core, step, YH__JOB_STATE__JOB_CANCELLED);
		if (step->lease.open)
			lease_end_with_job(core, &step->lease);
		step_forget(core, step, CHANGES_URGENT);
	}
}

void job_end(struct core *core, struct job *job, Yh__JobState state, Yh__Store__Reason reason,
	     const char *why)
{
	tickets_release(job);
	dependency_destroy(TAKE(job->dependency));
	job->state = state;
	job->reason = reason;
	job->ended = core->now.wall;
	text_replace(&job->why, why);
	job_discharge(core, job);
	filter_release(&job->filter);
	if (job->claim.nodes)
		job_owe_hook(core, job, YH__STORE__HOOK__EPILOG);

	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u %s", job->id, why);
	lease_end(core, &job->lease, state, why);
	end_steps(core, &job->waiting_steps);
	end_steps(core, &job->started_steps);
	job_vacate(core, job);
	if (!job->concluded)
		job_report(core, job, JOB_COMPLETING);
}

void job_leave_node(struct core *core, struct job *job, struct share *share)
{
	claim_leave(core, &job->claim, share);
	share->state = SHARE_FREE;
	if (node_is_drained(&core->nodes[share->node]) ||
	    node_is_failing(&core->nodes[share->node]))
		core->journal.census_dirty = true;
	core->freed = true;
	plan_note_change(core, share->node);
	/* If this is lost the release is repeated. It is stored with whatever next gets the node.
	 */
	journal_save(core, &job->record, CHANGES_LAZY);
	if (--job->claim.unreleased == 0)
		retire(core, job);
}
