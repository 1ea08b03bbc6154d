/* What a job asks of its nodes besides room: features, disk, CPUs, and being neighbours. */
#include <string.h>

#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/support/text.h"
#include "ctl/sched/fit/constraint.h"

#define INVALID "Invalid feature specification"

static bool is_known(const struct core *core, const struct term *feature)
{
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		if (term_is_among(feature, node_available_features(&core->nodes[i])))
			return true;
	return false;
}

int job_check_features(const struct core *core, const struct job *job, struct error *error)
{
	struct constraint constraint;

	if (constraint_parse(job->request->demand->constraint, &constraint, error) < 0) {
		error_prefix(error, INVALID);
		return -EINVAL;
	}
	/* A job that was accepted once may do without a feature that has gone since. */
	for (uint32_t i = 0; !job->id && i < constraint.term_count; i++) {
		const struct term *term = &constraint.terms[i];

		if (term->name && !is_known(core, term))
			return FAIL(error, EINVAL, INVALID ": no node has the feature '%.*s'",
				    term->length, term->name);
	}
	return 0;
}

/* Appends " --tmp=100 --contiguous" and the like. */
static void name_traits(const Yh__Demand *demand, struct buffer *text)
{
	if (demand->constraint)
		buffer_printf(text, " --constraint=%s", demand->constraint);
	if (demand->temporary_disk)
		buffer_printf(text, " --tmp=%u", demand->temporary_disk);
	if (demand->min_cpus)
		buffer_printf(text, " --mincpus=%u", demand->min_cpus);
	if (demand->contiguous)
		buffer_printf(text, " --contiguous");
}

bool job_explain_traits(const struct core *core, const struct job *job, enum outlook outlook,
			struct error *error)
{
	AUTO_SELECTION struct selection selection = {0};
	AUTO_BUFFER struct buffer traits = {0};
	Yh__Demand demand = *job->request->demand;
	Yh__Allocate request = *job->request;
	struct job plain = *job;

	name_traits(&demand, &traits);
	demand.constraint = NULL;
	demand.temporary_disk = plain.need.least_cpus_per_node = 0;
	demand.contiguous = false;
	request.demand = &demand;
	plain.request = &request;
	if (!buffer_size(&traits) || !job_fit(core, &plain, outlook, &selection))
		return false;
	if (job->filter.required)
		buffer_printf(&traits, " --nodelist=%s", demand.include_nodes);
	error_set(error, "partition %s has too few nodes that meet%s", job->queue->partition->name,
		  buffer_text(&traits));
	return true;
}
