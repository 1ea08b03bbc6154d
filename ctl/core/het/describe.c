/* Turns components into messages. */
#include "ctl/core/het/record.h"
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
