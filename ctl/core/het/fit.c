/* Finds nodes for all of a job's components at once. */
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/het/job.h"

static bool fit_component(const struct core *core, const void *component, int outlook,
			  const struct need *need, const struct node_filter *filter,
			  struct selection *selection)
{
	struct job trial = *(const struct job *)component;

	trial.need = *need;
	trial.filter = *filter;
	return job_fit(core, &trial, outlook, selection);
}

bool het_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct parting *parting)
{
	AUTO_FREE struct seeker *seekers = xcalloc(job->components->count, sizeof(*seekers));

	for (uint32_t i = 0; i < job->components->count; i++) {
		const struct job *component = job->components->each[i];

		seekers[i] = (struct seeker){&component->need, &component->filter, fit_component,
					     component};
	}
	return parting_find(core, seekers, job->components->count, outlook, parting);
}

static struct stock find_stock(const struct core *core, const struct claim *claim, uint32_t node)
{
	return job_stock(core, claim->job, node, OUTLOOK_NOW);
}

void het_take_nodes(const struct core *core, struct job *job, struct parting *parting)
{
	for (uint32_t i = 0; i < job->components->count; i++) {
		struct job *component = job->components->each[i];
		struct claim *claim = &component->claim;

		claim_fill(core, claim, &parting->selections[i], find_stock);
		claim->nodes = claim_format(core, claim);
		component->node_count = claim->count;
		component->cpu_count = 0;
		for (uint32_t place = 0; place < claim->count; place++)
			component->cpu_count += claim->shares[place].cpus;
		claim_absorb(&job->claim, claim, i);
		filter_release(&component->filter);
		component->queue = NULL; /* which a new configuration would leave dangling */
	}
}
