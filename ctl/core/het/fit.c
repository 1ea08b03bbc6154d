/* Finds nodes for all of a job's components at once. */
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/het/job.h"
#include "ctl/core/queue/queue.h"

struct entrant {
	const struct job *whole, *component;
};

static const struct ticket *find_ticket(const struct job *job, const struct queue *queue)
{
	const struct ticket *ticket = job->tickets;

	while (ticket->queue != queue)
		ticket++;
	return ticket;
}

static bool fit_component(const struct core *core, const void *context, int outlook,
			  const struct need *need, const struct node_filter *filter,
			  struct selection *selection)
{
	const struct entrant *entrant = context;
	struct job trial = *entrant->component;

	trial.need = *need;
	trial.filter = *filter;
	if (outlook != OUTLOOK_NOW)
		return job_fit(core, &trial, outlook, selection);
	struct ticket ticket = *find_ticket(entrant->whole, trial.queue);

	trial.id = entrant->whole->id;
	trial.time_limit = entrant->whole->time_limit;
	trial.eligible = entrant->whole->eligible;
	ticket.job = &trial;
	return ticket_fits_now(core, &ticket, selection);
}

bool het_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct parting *parting)
{
	AUTO_FREE struct seeker *seekers = xcalloc(job->components->count, sizeof(*seekers));
	AUTO_FREE struct entrant *entrants = xcalloc(job->components->count, sizeof(*entrants));

	for (uint32_t i = 0; i < job->components->count; i++) {
		const struct job *component = job->components->each[i];

		entrants[i] = (struct entrant){job, component};
		seekers[i] = (struct seeker){&component->need, &component->filter, fit_component,
					     &entrants[i]};
	}
	return parting_find(core, seekers, job->components->count, outlook, parting);
}

struct bitmap *het_suitable_nodes(const struct core *core, const struct job *job)
{
	struct bitmap *nodes = bitmap_create(core->conf->node_count);

	for (uint32_t i = 0; i < job->components->count; i++) {
		AUTO(bitmap) more = job_suitable_nodes(core, job->components->each[i]);

		bitmap_or(nodes, more);
	}
	return nodes;
}

void het_take_nodes(const struct core *core, struct job *job, struct parting *parting)
{
	for (uint32_t i = 0; i < job->components->count; i++) {
		struct job *component = job->components->each[i];
		struct claim *claim = &component->claim;

		claim_fill(core, claim, &parting->selections[i], job_stock_now);
		claim->nodes = claim_format(core, claim);
		job_measure(component, claim);
		claim_absorb(&job->claim, claim, i);
		filter_release(&component->filter);
		component->queue = NULL; /* which a new configuration would leave dangling */
	}
}
