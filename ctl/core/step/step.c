/* Making, filing and forgetting steps. */
#include "ctl/core/step/step.h"

#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

struct step *step_create(struct job *job, const Yh__Demand *demand)
{
	struct step *step = NEW(struct step);

	step->job = step->claim.job = step->lease.job = job;
	step->claim.step = step->lease.step = step;
	step->demand = message_copy(demand);
	text_make_printable(step->demand->name);
	step->record.kind = RECORD_STEP;
	step->alarm.kind = ALARM_STEP;
	return step;
}

void step_destroy(struct step *step)
{
	if (!step)
		return;
	while (step->component_count)
		step_destroy(step->components[--step->component_count]);
	free(step->components);
	claim_drop_shares(&step->claim);
	filter_release(&step->filter);
	message_free(step->demand);
	free(step->claim.nodes);
	free(step->why);
	free(step);
}

static struct list *list_of(const struct step *step)
{
	return step->claim.nodes ? &step->job->started_steps : &step->job->waiting_steps;
}

void step_enrol(struct core *core, struct step *step)
{
	struct job *job = step->job;

	index_add(&core->step_index, &step->entry, step_key(job->id, step->id));
	list_append(list_of(step), &step->item);
	job->next_step = MAX(job->next_step, step->id + 1);
	job->step_count++;
}

void step_forget(struct core *core, struct step *step, enum urgency urgency)
{
	struct job *job = step->job;

	job->step_count--;
	list_remove(list_of(step), &step->item);
	index_remove(&core->step_index, &step->entry);
	agenda_set(&core->agenda, &step->alarm, NEVER);
	lease_close(core, &step->lease);
	journal_delete(core, &step->record, urgency);
	/* From now on only the job's record shows that this step's id has been used. */
	journal_save(core, &job->record, urgency);
	step_destroy(step);
}
