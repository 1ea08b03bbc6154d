/* Describes components to those who run in them. */
#include "ctl/daemon/het/grant.h"

#include "base/set/hostlist.h"
#include "ctl/core/het/view.h"
#include "ctl/daemon/job_description.h"
#include "wire/message.h"

static Yh__Granted__Job *describe(const struct job *job, uint32_t component)
{
	AUTO_HET_VIEW struct het_view view = {0};
	AUTO_JOB_DESCRIPTION struct job_description description = {0};
	Yh__Granted__Job *message =
		grant_describe_job(het_view(&view, job, component), &description);

	message->demand = view.request.demand;
	return message_copy(message);
}

/* Returns the names of the nodes of the groups that a step is in, and appends their CPUs. */
static char *list_groups(const struct core *core, const struct step *step, struct runs *cpus)
{
	const struct claim *claim = &step->job->claim;
	AUTO(hostlist) names = hostlist_create();
	bool is_used[LIMIT_COMPONENTS] = {0};

	for (uint32_t i = 0; i < MAX(step->component_count, 1); i++)
		is_used[step_component(step, i)->group] = true;
	for (const struct share *share = claim->shares; share < claim->shares + claim->count;
	     share++) {
		if (!is_used[share->component])
			continue;
		hostlist_append(names, core->conf->nodes[share->node].name);
		runs_append(cpus, share->cpus);
	}
	return hostlist_format(names);
}

Yh__Granted__Job *het_grant_job(const struct core *core, const struct job *job,
				const struct step *step)
{
	if (!job->components)
		return NULL;
	Yh__Granted__Job *each[LIMIT_COMPONENTS];
	AUTO_RUNS struct runs cpus = {0};
	AUTO_FREE char *nodes = step ? list_groups(core, step, &cpus) : NULL;
	AUTO_MESSAGE Yh__Granted__Job *first = each[0] = describe(job, 0);
	Yh__Granted__Job whole = *first;

	whole.components = each;
	for (whole.n_components = 1; whole.n_components < job->components->count;
	     whole.n_components++)
		each[whole.n_components] = describe(job, whole.n_components);
	if (step) {
		whole.nodes = nodes;
		whole.cpus_per_node = runs_words(&cpus, &whole.n_cpus_per_node);
	}
	Yh__Granted__Job *message = message_copy(&whole);

	while (--whole.n_components)
		message_free(each[whole.n_components]);
	return message;
}

uint32_t *het_grant_cpus_per_task(const struct step *step, size_t *count)
{
	*count = step ? step->component_count : 0;
	uint32_t *cpus = *count ? xcalloc(*count, sizeof(*cpus)) : NULL;

	for (size_t i = 0; i < *count; i++)
		cpus[i] = step_cpus_per_task(step->components[i]);
	return cpus;
}
