/* Makes a job's components from their messages. */
#include "ctl/core/het/record.h"

#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "wire/message.h"

void het_compose_job(struct job *job, const Yh__Components *components)
{
	Yh__Allocate request = YH__ALLOCATE__INIT;

	request.work_directory = request.submit_host = "";
	job_drop_components(job);
	job->components =
		xmalloc(sizeof(struct components) + components->n_each * sizeof(struct job *));
	job->components->count = components->n_each;
	for (size_t i = 0; i < components->n_each; i++) {
		const Yh__Component *given = components->each[i];

		request.demand = given->demand;
		request.partition = given->partition ?: "";
		struct job *component = job_create(&request, job->identity);

		component->claim.nodes = xstrdup(given->nodes);
		component->node_count = given->node_count;
		component->cpu_count = given->cpu_count;
		job->components->each[i] = component;
	}
}

int het_restore_job(struct job *job, const Yh__Components *components)
{
	if (!claim_has_components(&job->claim, components ? components->n_each : 0) ||
	    (components && components_check(components, NULL) < 0))
		return -EBADMSG;
	if (components)
		het_compose_job(job, components);
	return 0;
}

bool claim_has_components(const struct claim *claim, uint32_t count)
{
	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].component >= MAX(count, 1))
			return false;
	return true;
}
