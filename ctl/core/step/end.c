/* The end of a step whose job goes on. */
#include "ctl/core/claim.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/step/step.h"
#include "ctl/core/support/text.h"

void step_unreserve(struct step *step)
{
	for (uint32_t i = 0; step->reserves && i < step->claim.count; i++)
		if (step->claim.shares[i].state != SHARE_FREE)
			step_give_back(step, &step->claim.shares[i]);
	step->reserves = false;
}

void step_vacate(struct core *core, struct step *step)
{
	agenda_set(&core->agenda, &step->alarm, NEVER);
	for (uint32_t i = 0; i < step->claim.count; i++) {
		step_usage_at(step, &step->claim.shares[i])->users--;
		step_leave_idle(step, &step->claim.shares[i]);
	}
	claim_end(core, &step->claim);
}

void step_end(struct core *core, struct step *step, Yh__JobState state, const char *why)
{
	struct job *job = step->job;
	bool has_run = step->state == YH__JOB_STATE__JOB_RUNNING;

	step->state = state;
	text_replace(&step->why, why);
	lease_end(core, &step->lease, state, why);
	if (state != YH__JOB_STATE__JOB_COMPLETED)
		journal_remark(core, "step %u.%u %s", job->id, step->id, why);
	if (has_run) {
		annals_note_step(core, step, state);
		journal_save(core, &step->record, CHANGES_URGENT);
		step_vacate(core, step);
	} else {
		step_forget(core, step, CHANGES_URGENT);
	}
	step_serve_queue(core, job);
}

void step_leave_node(struct core *core, struct step *step, struct share *share)
{
	struct job *job = step->job;
	bool reserved = step->reserves;

	if (reserved)
		step_give_back(step, share);
	share->state = SHARE_FREE;
	if (--step->claim.unreleased)
		journal_save(core, &step->record, CHANGES_LAZY);
	else
		step_forget(core, step, CHANGES_LAZY);
	if (reserved)
		step_serve_queue(core, job);
}
