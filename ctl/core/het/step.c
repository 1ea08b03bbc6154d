/* Makes, admits and places the components of a step. */
#include "ctl/core/het/step.h"

#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/het/apart.h"
#include "ctl/core/step/step.h"
#include "wire/message.h"

static bool has_size(const Yh__Demand *demand)
{
	return demand->has_min_nodes || demand->has_tasks || demand->include_nodes ||
	       demand->has_gpus;
}

/* Unless it says otherwise, a heterogeneous job's step follows that job's components. */
static uint32_t group_of(const struct job *job, const Yh__Components *components, size_t index)
{
	const Yh__Component *component = components->each[index];

	return component->has_group || !job->components ? component->group : index;
}

static bool shares_its_group(const struct job *job, const Yh__Components *components, size_t index)
{
	for (size_t i = 0; i < components->n_each; i++)
		if (i != index && group_of(job, components, i) == group_of(job, components, index))
			return true;
	return false;
}

static struct step *make_component(struct step *step, const Yh__Components *components,
				   size_t index)
{
	Yh__Demand demand = demand_tidy(components->each[index]->demand);

	/* It would otherwise inherit every node, and leave none for the others. */
	if (!has_size(&demand) && shares_its_group(step->job, components, index)) {
		MESSAGE_SET(&demand, min_nodes, 1);
		MESSAGE_SET(&demand, max_nodes, 1);
	}
	MESSAGE_SET(&demand, exclusive, step->demand->exclusive);
	struct step *component = step_create(step->job, &demand);

	component->group = group_of(step->job, components, index);
	return component;
}

static int check_group(const struct job *job, uint32_t group, struct error *error)
{
	if (group && !job->components)
		return FAIL(error, EINVAL, "Job %u is not heterogeneous, so it has no component %u",
			    job->id, group);
	if (group && group >= job->components->count)
		return FAIL(error, EINVAL, "Job %u has no component %u: its last is %u", job->id,
			    group, job->components->count - 1);
	return 0;
}

int het_step_compose(struct step *step, const Yh__Components *components, struct error *error)
{
	int result = check_group(step->job, step->group, error);

	if (result < 0 || !components)
		return result;
	result = components_check(components, error);
	for (size_t i = 0; i < components->n_each && result == 0; i++) {
		result = check_group(step->job, group_of(step->job, components, i), error);
		/* They start together, so if one must wait its turn then all do. */
		if (components->each[i]->demand->exclusive)
			MESSAGE_SET(step->demand, exclusive, true);
	}
	if (result < 0)
		return result;
	step->components = xcalloc(components->n_each, sizeof(struct step *));
	for (size_t i = 0; i < components->n_each; i++)
		step->components[step->component_count++] = make_component(step, components, i);
	return 0;
}

void het_step_mirror_job(struct step *step)
{
	step->component_count = step->job->components->count;
	step->components = xcalloc(step->component_count, sizeof(struct step *));
	for (uint32_t i = 0; i < step->component_count; i++) {
		step->components[i] = step_create(step->job, step->demand);
		step->components[i]->group = i;
	}
}

static bool fit_component(const struct core *core, const void *component, int alone,
			  const struct need *need, const struct node_filter *filter,
			  struct selection *selection)
{
	struct step trial = *(const struct step *)component;

	trial.need = *need;
	trial.filter = *filter;
	return step_fit(core, &trial, alone, selection);
}

static bool fit(const struct core *core, const struct step *step, bool alone,
		struct parting *parting)
{
	AUTO_FREE struct seeker *seekers = xcalloc(step->component_count, sizeof(*seekers));

	for (uint32_t i = 0; i < step->component_count; i++) {
		const struct step *component = step->components[i];

		seekers[i] = (struct seeker){&component->need, &component->filter, fit_component,
					     component};
	}
	parting_release(parting);
	return parting_find(core, seekers, step->component_count, alone, parting);
}

int het_step_admit(const struct core *core, struct step *step, struct error *error)
{
	AUTO_PARTING struct parting parting = {0};

	for (uint32_t i = 0; i < step->component_count; i++) {
		int result = step_admit(core, step->components[i], error);

		if (result < 0) {
			error_prefix(error, "component %u", i);
			return result;
		}
	}
	if (fit(core, step, true, &parting))
		return 0;
	return FAIL(error, EINVAL,
		    UNAVAILABLE ": components cannot share a node, and the others leave too few of "
				"job %u's for component %u",
		    step->job->id, parting.misfit);
}

bool het_step_take_nodes(const struct core *core, struct step *step)
{
	AUTO_PARTING struct parting parting = {0};

	/* One that shares CPUs never waits: it can always have the nodes that it was admitted on.
	 */
	if (!fit(core, step, false, &parting) &&
	    (step->demand->exclusive || !fit(core, step, true, &parting)))
		return false;
	for (uint32_t i = 0; i < step->component_count; i++) {
		struct step *component = step->components[i];

		claim_fill(core, &component->claim, &parting.selections[i], step_stock);
		claim_absorb(&step->claim, &component->claim, i);
		filter_release(&component->filter);
	}
	return true;
}
