/* The next run is a job of its own, so it need not wait for a dead node to release the last. */
#include "ctl/core/batch/requeue.h"

#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "wire/message.h"

#define REQUEUE_PAUSE (10 * SECOND)

struct job *job_requeue(struct core *core, struct job *job, const char *why)
{
	struct job *next = job_copy(core, job);
	Yh__Terms terms = *job_terms(job);

	next->id = job->id;
	next->run = job->run + 1;
	next->hold = job->hold;
	next->submitted = core->now.wall;
	MESSAGE_SET(&terms, begin, core->now.wall + REQUEUE_PAUSE);
	job_set_terms(core, next, &terms);
	if (job->part)
		array_join(job->part->array, next, &job->part->tasks);
	job->superseded = true;
	job_enrol(core, next);
	if (job->lease.open) {
		next->lease.waived = true;
		lease_open(core, &next->lease, job->lease.uid, job->lease.token, 0);
		lease_close(core, &job->lease);
	}
	dependents_move(job, next);
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_save(core, &next->record, CHANGES_URGENT);
	if (!state_has_ended(job->state))
		job_end(core, job, YH__JOB_STATE__JOB_REQUEUED, YH__STORE__REASON__NONE, why);
	job_report(core, next, JOB_REQUEUED);
	job_readmit(core, next);
	return next;
}
