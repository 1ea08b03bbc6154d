/* yhbatch: submits a script, which runs on the first of its job's nodes. */
#include <stdio.h>

#include "cli/batch/submission.h"
#include "cli/command.h"
#include "cli/job/await.h"
#include "cli/job/binding.h"
#include "cli/job/plugins.h"
#include "cli/job/rehearsal.h"

static void announce(const struct submission *submission, uint32_t id)
{
	const char *cluster =
		submission->names_cluster ? submission->job.launch.conf->cluster_name : NULL;

	if (submission->is_parsable)
		printf("%u%s%s\n", id, cluster ? ";" : "", cluster ?: "");
	else if (submission->verbosity >= 0)
		printf("Submitted batch job %u%s%s\n", id, cluster ? " on cluster " : "",
		       cluster ?: "");
}

static int submit(struct submission *submission, uint32_t *id, struct error *error)
{
	struct job_request *job = &submission->job;
	int result = contact_connect(&job->contact, error)
			     ?: launch_batch(&job->launch, &submission->batch, job->contact.client,
					     id, error);

	if (result < 0)
		error_prefix(error, "Batch job submission failed");
	else
		announce(submission, *id);
	return result;
}

int main(int argc UNUSED, char **argv)
{
	AUTO_SOURCE struct source source = {0};
	AUTO_SUBMISSION struct submission submission = SUBMISSION_INIT;
	const struct directives *directives = &source.directives;
	struct error error;
	uint32_t id = 0;

	binding_forget_enclosing();
	int result =
		job_plugins_start(&submission.job, S_CTX_ALLOCATOR, &error)
			?: source_read(&source, argv, &error)
			?: submission_read(&submission, &source, &error)
			?: job_plugins_settle(&submission.job, &error);

	if (result < 0)
		return command_finish_job(result, &error);
	directives_warn(directives, source.script.label, !submission.ignores_pbs);
	if (submission.job.is_rehearsal)
		return command_finish_job(job_request_rehearse(&submission.job, &error), &error);
	int code = command_finish_job(submit(&submission, &id, &error), &error);

	if (code || !submission.waits)
		return code;
	result = await_submitted(&submission.job.contact, id, &error);
	return result < 0 ? command_finish_job(result, &error) : result;
}
