/* A heterogeneous job in the scheduling pass. It holds its place in all its queues or in none. */
#include "ctl/core/het/job.h"
#include "ctl/core/queue/queue.h"

bool het_is_foremost(const struct job *job)
{
	for (uint32_t i = 0; i < job->ticket_count; i++)
		if (job->tickets[i].queue->head != &job->tickets[i])
			return false;
	return true;
}

const struct queue *het_find_halted(const struct job *job)
{
	for (uint32_t i = 0; i < job->ticket_count; i++)
		if (!queue_is_scheduled(job->tickets[i].queue))
			return job->tickets[i].queue;
	return NULL;
}

bool het_try_to_start(struct core *core, struct job *job)
{
	AUTO_PARTING struct parting parting = {0};

	if (!het_is_foremost(job) || het_find_halted(job) ||
	    !het_fit(core, job, OUTLOOK_NOW, &parting))
		return false;
	het_take_nodes(core, job, &parting);
	job_start(core, job, NULL);
	return true;
}

char *het_explain_unavailable(const struct core *core, const struct job *job)
{
	AUTO_PARTING struct parting parting = {0};
	AUTO_SELECTION struct selection alone = {0};

	het_fit(core, job, OUTLOOK_IN_TURN, &parting);
	const struct job *misfit = job->components->each[parting.misfit];
	AUTO_FREE char *cause =
		job_fit(core, misfit, OUTLOOK_IN_TURN, &alone)
			? xstrdup("the others need all of its nodes that are in service")
			: job_explain_unavailable(core, misfit);

	return xasprintf("Component %u: %s", parting.misfit, cause);
}
