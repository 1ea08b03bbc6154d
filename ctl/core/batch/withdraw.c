/* None of them has run, since a script is launched only once its job is on disk. */
#include "ctl/core/batch/withdraw.h"

#include "ctl/core/batch/array.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"

/* A new record may also be a further run of an old job, or a task of an old array. */
static bool is_new_submission(const struct core *core, const struct job *job, int64_t key)
{
	const struct job *first = core_find_job(core, job_seniority(job));

	return job->script && first && first->run == 0 && first->record.key >= key;
}

void core_withdraw_submissions(struct core *core, int64_t key, struct rangeset *ids)
{
	for (struct list_item *item = core->jobs.last; item; item = item->previous) {
		struct job *job = CONTAINER_OF(item, struct job, all_item);

		if (job->record.key < key)
			break;
		if (!is_new_submission(core, job, key))
			continue;
		rangeset_add(ids, job_seniority(job));
		if (!state_has_ended(job->state))
			job_end(core, job, YH__JOB_STATE__JOB_CANCELLED, YH__STORE__REASON__NONE,
				"was refused: the controller's disk was full");
		lease_close(core, &job->lease);
	}
}
