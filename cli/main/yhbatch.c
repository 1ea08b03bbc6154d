/* yhbatch: submits a script, which runs on the first of its job's nodes. */
#include <stdio.h>

#include "base/buffer.h"
#include "cli/command.h"
#include "cli/job/request.h"
#include "cli/job/resources.h"
#include "cli/lacking.h"

struct submission {
	const char *wrap;
	bool is_parsable;
	struct batch_options batch;
};

static const struct option_spec batch_options[] = {
	{"array", 'a', "TASKS", "submit an array of jobs, such as 0-15:3%2",
	 SETS(option_set_text, struct submission, batch.array)},
	{"parsable", 0, NULL, "print only the job's id",
	 SETS(option_set_flag, struct submission, is_parsable)},
	{"wrap", 0, "COMMAND", "run this in sh, in place of a script",
	 SETS(option_set_text, struct submission, wrap)},
	{0},
};

static const struct option_group batch_group = {NULL, batch_options, OPTIONS_OBEYED};

int main(int argc UNUSED, char **argv)
{
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	struct submission submission = {0};
	const struct command command = {
		.description = "Submit a script to run on the cluster.\n",
		.groups = {{&batch_group, &submission},
			   {&job_group, &request.launch},
			   {&resource_group, &request.launch.demand},
			   {&job_ignored, NULL},
			   {&job_refused, NULL}},
	};
	AUTO_BUFFER struct buffer script = {0};
	char *arguments[] = {"wrap", NULL};
	struct error error;
	uint32_t id = 0;

	command_start(&command, argv);
	if (!submission.wrap)
		return command_finish(FAIL(&error, EINVAL, "--wrap is missing"), &error);
	buffer_printf(&script, "#!/bin/sh\n%s\n", submission.wrap);
	submission.batch.script = buffer_bytes(&script);
	int result = job_request_complete(&request, arguments, &error)
			     ?: contact_connect(&request.contact, &error)
			     ?: launch_batch(&request.launch, &submission.batch, request.contact.client, &id, &error);

	if (result == 0)
		printf("%s%u\n", submission.is_parsable ? "" : "Submitted batch job ", id);
	return command_finish(result, &error);
}
