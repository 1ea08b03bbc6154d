/* Gives a job the id that it asks for, once. */
#include "ctl/core/batch/chosen_id.h"

#include "ctl/core/job/job.h"

/* So that there are plenty left to count on with. */
enum { HIGHEST_CHOICE = INT32_MAX };

bool job_id_was_used(const struct core *core, uint32_t id)
{
	return id < core->next_job && !rangeset_contains(&core->skipped_ids, id);
}

int chosen_id_check(const struct core *core, const Yh__Terms *terms, struct error *error)
{
	if (!terms->has_job_id)
		return 0;
	if (!terms->job_id || terms->job_id < core->conf->first_job_id ||
	    terms->job_id > HIGHEST_CHOICE)
		return FAIL(error, ERANGE,
			    "Invalid job id specified: %u is not from FirstJobId (%u) to %u",
			    terms->job_id, core->conf->first_job_id, HIGHEST_CHOICE);
	if (job_id_was_used(core, terms->job_id))
		return FAIL(error, EEXIST, "Duplicate job id: %u has been used. The next is %u",
			    terms->job_id, core->next_job);
	return 0;
}

uint32_t chosen_id_take(struct core *core, const Yh__Terms *terms)
{
	if (!terms->has_job_id)
		return job_take_id(core);
	struct range taken = {terms->job_id, terms->job_id + 1};

	if (taken.end > core->next_job) {
		rangeset_add_range(&core->skipped_ids, (struct range){core->next_job, taken.end});
		core->next_job = taken.end;
	}
	rangeset_remove(&core->skipped_ids, terms->job_id);
	core->journal.counters_dirty = true;
	return taken.first;
}
