/* Splits the records of arrays. */
#include "ctl/core/batch/split.h"

#include "ctl/core/batch/dependency.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"

static struct job *split(struct core *core, struct job *job, const struct rangeset *tasks)
{
	struct job *piece = job_copy(core, job);

	piece->id = job_take_id(core);
	piece->hold = job->hold;
	piece->submitted = job->submitted;
	piece->eligible = job->eligible;
	array_join(job->part->array, piece, tasks);
	rangeset_subtract(&job->part->tasks, &piece->part->tasks);
	core->job_count -= job_size(piece);
	job_enrol(core, piece);
	job_recharge(core, job);
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_save(core, &piece->record, CHANGES_URGENT);
	return piece;
}

struct job *array_take_first(struct core *core, struct job *job)
{
	if (!job->part)
		return job;
	const struct rangeset *all = &job->part->tasks;
	struct range first = {all->ranges[0].first, all->ranges[0].first + 1};

	if (all->count == 1 && all->ranges[0].end == first.end)
		return job;
	return split(core, job, &(struct rangeset){.ranges = &first, .count = 1});
}

struct job *array_set_apart(struct core *core, struct job *job, const struct rangeset *tasks)
{
	if (rangeset_equals(tasks, &job->part->tasks))
		return job;
	struct job *piece = split(core, job, tasks);

	dependency_copy(piece, job);
	job_readmit(core, piece);
	return piece;
}

int jobs_find_named(const struct core *core, const Yh__JobName *name, struct rangeset *ids,
		    struct error *error)
{
	const struct array *array = core_find_array(core, name->id);
	struct rangeset tasks;
	bool is_found = false;

	if (rangeset_view(&tasks, name->tasks, name->n_tasks, TASKLIST_BOUND) < 0)
		return FAIL(error, EINVAL, "Invalid job array specification");
	if (!array && !tasks.count && core_find_job(core, name->id)) {
		rangeset_add(ids, name->id);
		return 0;
	}
	/* Oldest first, which keeps the set in few ranges as it grows. */
	for (int stage = STAGE_DONE; array && stage >= 0; stage--) {
		LIST_FOR_EACH(struct part, part, &array->parts[stage], item) {
			if (tasks.count && !rangeset_overlaps(&part->tasks, &tasks))
				continue;
			if (!part->job->superseded) {
				rangeset_add(ids, part->job->id);
				is_found = true;
			}
		}
	}
	return is_found ? 0 : FAIL(error, ENOENT, "Invalid job id specified");
}

int jobs_isolate_named(struct core *core, const Yh__JobName *name, struct rangeset *ids,
		       struct error *error)
{
	AUTO_RANGESET struct rangeset found = {0};
	struct rangeset tasks;
	int result = jobs_find_named(core, name, &found, error);

	if (result < 0)
		return result;
	rangeset_view(&tasks, name->tasks, name->n_tasks, TASKLIST_BOUND);
	RANGESET_FOR_EACH(id, &found) {
		AUTO_RANGESET struct rangeset named = {0};
		struct job *job = core_find_job(core, id);

		if (tasks.count && job->state == YH__JOB_STATE__JOB_PENDING) {
			rangeset_add_common(&named, &job->part->tasks, &tasks);
			job = array_set_apart(core, job, &named);
		}
		rangeset_add(ids, job->id);
	}
	return 0;
}
