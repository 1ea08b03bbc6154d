/* Sizes a job's components, and holds them against their partitions: singly, and then together. */
#include <string.h>

#include "base/text/duration.h"
#include "ctl/core/demand.h"
#include "ctl/core/het/job.h"
#include "ctl/core/het/record.h"
#include "ctl/core/queue/queue.h"

/* From its request, which may have been edited since it last had any. */
static void compose(struct job *job)
{
	const Yh__Components *further = job->request->further;
	size_t count = further->n_each + 1;
	AUTO_FREE Yh__Component *each = xcalloc(count, sizeof(*each));
	AUTO_FREE Yh__Component **pointers = xcalloc(count, sizeof(Yh__Component *));
	AUTO_FREE Yh__Demand *demands = xcalloc(count, sizeof(*demands));

	for (size_t i = 0; i < count; i++) {
		demands[i] = i ? *further->each[i - 1]->demand : *job->request->demand;
		if (i && !demands[i].has_time_limit) {
			demands[i].has_time_limit = demands[i - 1].has_time_limit;
			demands[i].time_limit = demands[i - 1].time_limit;
		}
		each[i].demand = &demands[i];
		each[i].partition = i ? further->each[i - 1]->partition : job->request->partition;
		pointers[i] = &each[i];
	}
	het_compose_job(job, &(Yh__Components){.n_each = count, .each = pointers});
}

static void want_ticket(struct job *job, struct queue *queue)
{
	for (uint32_t i = 0; i < job->ticket_count; i++)
		if (job->tickets[i].queue == queue)
			return;
	job->tickets = xrealloc(job->tickets, (job->ticket_count + 1) * sizeof(*job->tickets));
	job->tickets[job->ticket_count++] = (struct ticket){.job = job, .queue = queue};
}

static void sum_up(struct job *job)
{
	job->queue = job->components->each[0]->queue;
	job->node_count = job->cpu_count = job->gpu_count = job->memory = 0;
	job->time_limit = DURATION_UNLIMITED;
	for (uint32_t i = 0; i < job->components->count; i++) {
		const struct job *component = job->components->each[i];

		want_ticket(job, component->queue);
		job->node_count += component->node_count;
		job->cpu_count += component->cpu_count;
		job->gpu_count += component->gpu_count;
		job->memory += component->memory;
		job->time_limit = MIN(job->time_limit, component->time_limit);
	}
}

int het_admit(const struct core *core, struct job *job, job_admitter *admit, struct error *error)
{
	AUTO_PARTING struct parting parting = {0};
	uint8_t excess = 0;

	compose(job);
	for (uint32_t i = 0; i < job->components->count; i++) {
		struct job *component = job->components->each[i];
		int result = strchr(component->request->partition, ',')
				     ? FAIL(error, EINVAL, "it can have only one partition, not %s",
					    component->request->partition)
				     : admit(core, component, error);

		if (result < 0) {
			error_prefix(error, "component %u", i);
			return result;
		}
		excess = excess ?: component->tickets[0].excess;
		tickets_release(component);
	}
	if (!het_fit(core, job, OUTLOOK_IN_THEORY, &parting))
		return FAIL(error, EINVAL,
			    UNAVAILABLE
			    ": components cannot share a node, and the others leave too "
			    "few of partition %s for component %u",
			    job_partition(job->components->each[parting.misfit]), parting.misfit);
	sum_up(job);
	for (uint32_t i = 0; i < job->ticket_count; i++)
		job->tickets[i].excess = excess;
	return 0;
}
