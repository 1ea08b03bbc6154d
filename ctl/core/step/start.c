/* Gives a step its part of the job, at once or when its turn comes. */
#include "base/text/duration.h"
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/het/step.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/step/step.h"
#include "ctl/core/support/text.h"

enum { STEPS_NAMED = 4 };

void step_occupy(struct core *core, struct step *step)
{
	for (uint32_t i = 0; i < step->claim.count; i++) {
		step_usage_at(step, &step->claim.shares[i])->users++;
		step_borrow(step, &step->claim.shares[i]);
	}
	step_plan_clock(core, step);
	core->wants_checkpoints |= step->demand->checkpoint_interval > 0;
}

/* The step has its shares. */
static void begin(struct core *core, struct step *step)
{
	struct claim *claim = &step->claim;
	struct job *job = step->job;

	claim->nodes = claim->count == job->claim.count ? xstrdup(job->claim.nodes)
							: claim_format(core, claim);
	for (uint32_t i = 0; i < claim->count; i++)
		step->uses_aes &= core->nodes[claim->shares[i].node].has_aes;
	step->state = YH__JOB_STATE__JOB_RUNNING;
	step->started = core->now.wall;
	step->reserves = step->demand->exclusive;
	free(TAKE(step->why));
	filter_release(&step->filter);
	list_remove(&job->waiting_steps, &step->item);
	list_append(&job->started_steps, &step->item);
	step_occupy(core, step);
	annals_note_step(core, step, step->state);
	journal_save(core, &step->record, CHANGES_URGENT);
	lease_notify(core, &step->lease);
}

static bool try_to_start(struct core *core, struct step *step)
{
	AUTO_SELECTION struct selection selection = {0};

	if (step->components ? !het_step_take_nodes(core, step)
			     : !step_fit(core, step, false, &selection))
		return false;
	if (!step->components)
		claim_fill(core, &step->claim, &selection, step_stock);
	begin(core, step);
	return true;
}

static void keep_waiting(struct core *core, struct step *step, const char *why)
{
	if (text_replace(&step->why, why))
		lease_notify(core, &step->lease);
}

static char *name_reserving_steps(const struct job *job)
{
	AUTO_BUFFER struct buffer names = {0};
	uint32_t count = 0;

	LIST_FOR_EACH(struct step, step, &job->started_steps, item) {
		if (!step->reserves)
			continue;
		if (count++ == STEPS_NAMED) {
			buffer_append_text(&names, " and others");
			break;
		}
		buffer_printf(&names, "%s%u.%u", count > 1 ? ", " : "", job->id, step->id);
	}
	return xasprintf("Requested resources are in use by step%s %s", plural(count),
			 buffer_text(&names));
}

void step_serve_queue(struct core *core, struct job *job)
{
	if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
		return;
	LIST_FOR_EACH(struct step, step, &job->waiting_steps, item) {
		if (!try_to_start(core, step)) {
			AUTO_FREE char *why = name_reserving_steps(job);

			keep_waiting(core, step, why);
			return;
		}
	}
}

void step_submit(struct core *core, struct step *step)
{
	journal_save(core, &step->record, CHANGES_URGENT);
	if (step->job->state == YH__JOB_STATE__JOB_SUSPENDED)
		keep_waiting(core, step, "The job is suspended");
	else if (!step->demand->exclusive)
		try_to_start(core, step);
	else if (step->job->waiting_steps.first == &step->item)
		step_serve_queue(core, step->job);
	else
		keep_waiting(core, step, "Earlier steps of the job are waiting for resources");
}

void step_start_with_job(struct core *core, struct job *job)
{
	const struct claim *whole = &job->claim;
	Yh__Demand demand = YH__DEMAND__INIT;

	demand.name = job->request->demand->name;
	demand.has_tree_width = job->request->demand->has_tree_width;
	demand.tree_width = job->request->demand->tree_width;
	struct step *step = step_create(job, &demand);

	if (job->components)
		het_step_mirror_job(step);
	step->record.key = core->journal.next_key++;
	step->uses_aes = job->request->has_aes;
	step_enrol(core, step);
	step->claim.shares = xmemdup(whole->shares, whole->count * sizeof(*whole->shares));
	step->claim.count = step->claim.unreleased = whole->count;
	for (uint32_t i = 0; i < whole->count; i++)
		step->claim.shares[i].memory = 0; /* it has no limit but its job's */
	begin(core, step);
}
