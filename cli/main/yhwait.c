/* yhwait: blocks until jobs are over, and exits as they did. */
#include "cli/command.h"
#include "cli/job/await.h"

static int wait_for(char **operands, struct error *error)
{
	AUTO_JOB_NAMES struct job_names names = {0};
	AUTO_CONTACT struct contact contact = {0};
	int result = *operands ? 0
			       : FAIL(error, EINVAL,
				      "No job identification provided: name the jobs to wait for");

	for (; result == 0 && *operands; operands++)
		result = job_names_parse(&names, *operands, error);
	if (result == 0)
		result = contact_open(&contact, error);
	return result < 0 ? result : await_jobs(&contact, &names, error);
}

int main(int argc UNUSED, char **argv)
{
	const struct command command = {
		.operands = "JOB[_TASKS]...",
		.description = "Wait until jobs, arrays or tasks have ended and left their nodes.\n"
			       "The exit code is the highest of theirs.\n",
	};
	struct error error;
	int result = wait_for(command_start(&command, argv).operands, &error);

	return command_finish(result, &error) ?: result;
}
