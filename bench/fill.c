/*
 * fill COUNT [OPTION OF YHBATCH]...: submits the same job so many times, each in a request of its
 * own, through yhbatch's code. Many senders keep a connection each, and so share their commits.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "bench/helpers/count.h"
#include "cli/batch/submission.h"
#include "cli/command.h"

enum { SENDERS = 128 };

static int send_jobs(struct submission *submission, long count, struct error *error)
{
	struct job_request *job = &submission->job;
	int result = contact_connect(&job->contact, error);

	for (uint32_t id; result == 0 && count > 0; count--)
		result = launch_batch(&job->launch, &submission->batch, job->contact.client, &id,
				      error);
	return result;
}

int main(int argc, char **argv)
{
	AUTO_SOURCE struct source source = {0};
	AUTO_SUBMISSION struct submission submission = SUBMISSION_INIT;
	struct error error;
	int code = EXIT_SUCCESS, status;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: fill COUNT [OPTION OF YHBATCH]...");
	long count = parse_count(argv[1]);
	int result = source_read(&source, argv + 1, &error)
			     ?: submission_read(&submission, &source, &error);

	if (result < 0)
		return command_finish(result, &error);
	for (long i = 0; i < MIN(SENDERS, count); i++) {
		long share = count / SENDERS + (i < count % SENDERS);
		pid_t pid = fork();

		if (pid < 0)
			err(EXIT_FAILURE, "cannot start a sender");
		if (pid == 0)
			return command_finish(send_jobs(&submission, share, &error), &error);
	}
	while (wait(&status) > 0)
		code = status ? EXIT_FAILURE : code;
	return code;
}
