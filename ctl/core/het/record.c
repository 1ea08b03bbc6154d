/* Turns components into messages, and a job's back. */
#include "ctl/core/het/record.h"

#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "wire/message.h"

Yh__Components *components_gather(Yh__Component *each, uint32_t count)
{
	AUTO_FREE Yh__Component **pointers = xcalloc(count, sizeof(Yh__Component *));
	Yh__Components message = YH__COMPONENTS__INIT;

	for (uint32_t i = 0; i < count; i++)
		pointers[i] = &each[i];
	message.each = pointers;
	message.n_each = count;
	return message_copy(&message);
}

Yh__Components *het_describe_job(const struct job *job)
{
	if (!job->components)
		return NULL;
	AUTO_FREE Yh__Component *each = xcalloc(job->components->count, sizeof(*each));

	for (uint32_t i = 0; i < job->components->count; i++) {
		const struct job *component = job->components->each[i];

		yh__component__init(&each[i]);
		each[i].demand = component->request->demand;
		each[i].partition = component->request->partition;
		each[i].nodes = component->claim.nodes;
		MESSAGE_SET(&each[i], node_count, component->node_count);
		MESSAGE_SET(&each[i], cpu_count, component->cpu_count);
	}
	return components_gather(each, job->components->count);
}

Yh__Components *het_describe_step(const struct step *step)
{
	if (!step->components)
		return NULL;
	AUTO_FREE Yh__Component *each = xcalloc(step->component_count, sizeof(*each));

	for (uint32_t i = 0; i < step->component_count; i++) {
		yh__component__init(&each[i]);
		each[i].demand = step->components[i]->demand;
		MESSAGE_SET(&each[i], group, step->components[i]->group);
	}
	return components_gather(each, step->component_count);
}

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
