/* Makes a workload of what has run on this cluster. */
#include "base/clock.h"
#include "base/text/duration.h"
#include "cli/acct/inquiry.h"
#include "cli/sim/sim.h"
#include "wire/message.h"

/* Holds and dependencies are not replayed, so a job comes when it was first free to start. */
static void take_job(void *owner, struct annals annals)
{
	struct workload *workload = owner;
	const Yh__Annal__Job *job = annals.each[0]->job;

	if (annals.each[0]->body_case != YH__ANNAL__BODY_JOB)
		return;
	int64_t submitted = (job->eligible ?: job->submitted) / SECOND - workload->beginning;

	if (submitted < 0)
		return;
	if (!job->started || !job->ended) {
		workload->skipped++;
		return;
	}
	workload_add(workload,
		     (struct sim_job){
			     .number = job->id,
			     .submitted = submitted,
			     .run_time = howmany(annal_run_time(job, 0, job->ended), SECOND),
			     .time_limit = job->time_limit,
			     .cpus = job->cpu_count,
			     .user = job->uid,
			     .group = job->gid,
			     .annal = message_copy(job),
		     });
}

int workload_read_history(struct workload *workload, int64_t since, struct error *error)
{
	AUTO_RECOLLECTION struct recollection jobs = {.take = take_job, workload};
	AUTO_CONTACT struct contact contact = {0};
	Yh__Recall request = YH__RECALL__INIT;

	workload->beginning = since / SECOND;
	MESSAGE_SET(&request, from, since);
	int result = contact_open(&contact, error)
			     ?: inquire_registry(&contact, &workload->registry, error)
			     ?: inquire_history(&contact, &request, &jobs, error);

	if (result == 0 && jobs.is_partial)
		return FAIL(error, EACCES, "PrivateData keeps other users' jobs from you");
	if (result == 0 && !workload->count)
		return FAIL(error, ENOENT, "no job has been submitted and has run since then");
	workload_sort(workload);
	return result;
}
