/* The books of what steps have of their job's CPUs, memory and generic resources. */
#include "ctl/core/demand.h"
#include "ctl/core/step/step.h"

bool step_is_narrow(const struct step *step)
{
	return step->demand->exclusive || step_cpus_per_task(step) ||
	       step->demand->has_cpus_per_gpu;
}

/* What it has for not having chosen is in no other step's way. This borrows from the share. */
static struct holding chosen_part(const struct step *step, const struct share *share)
{
	struct holding part = *share->holding;

	step = step_component(step, share->component);
	if (!step_is_narrow(step))
		part.cpus.count = 0;
	if (!demand_names_generics(step->demand))
		part.generic_count = 0;
	return part;
}

/* NULL for a step that has chosen nothing. */
static struct loan *loan_at(const struct step *step, const struct share *share)
{
	struct claim *whole = &step->job->claim;

	step = step_component(step, share->component);
	if (!step_is_narrow(step) && !demand_names_generics(step->demand))
		return NULL;
	if (!whole->loans)
		whole->loans = xcalloc(whole->count, sizeof(*whole->loans));
	return &whole->loans[claim_find(whole, share->node) - whole->shares];
}

void step_borrow(const struct step *step, const struct share *share)
{
	struct holding part = chosen_part(step, share);
	struct loan *loan = loan_at(step, share);

	if (!loan || share->state == SHARE_FREE)
		return;
	holding_add_in_turn(&loan->busy, &part);
	if (step->reserves) {
		struct usage *usage = step_usage_at(step, share);

		holding_add(&loan->reserved, &part);
		usage->cpus += share->cpus;
		usage->memory += share->memory;
	}
}

void step_give_back(const struct step *step, const struct share *share)
{
	struct holding part = chosen_part(step, share);
	struct loan *loan = loan_at(step, share);
	struct usage *usage = step_usage_at(step, share);

	if (!loan)
		return;
	holding_subtract(&loan->reserved, &part);
	usage->cpus -= share->cpus;
	usage->memory -= share->memory;
}

void step_leave_idle(const struct step *step, const struct share *share)
{
	struct holding part = chosen_part(step, share);
	struct loan *loan = loan_at(step, share);

	if (loan && share->state != SHARE_FREE)
		holding_subtract(&loan->busy, &part);
}
