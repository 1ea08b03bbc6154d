/* yhattach: shows a running step's recent output, and then follows it. */
#include "base/text/number.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/job/id.h"
#include "launch/launch.h"

static int set_task(void *field, const char *value, struct error *error)
{
	uint64_t task = 0;
	int result = number_parse(value, 0, INT32_MAX, &task, error);

	*(int *)field = (int)task;
	return result;
}

static const struct option_spec attach_options[] = {
	{"label", 'l', NULL, "put the task's rank before each line",
	 SETS(option_set_flag, struct attach_options, label)},
	{"output-filter", 0, "TASK", "show only this task's stdout",
	 SETS(set_task, struct attach_options, output_task)},
	{"error-filter", 0, "TASK", "show only this task's stderr",
	 SETS(set_task, struct attach_options, error_task)},
	{0},
};

static const struct option_group attach_group = {"Output", attach_options, OPTIONS_OBEYED};

static int read_step(char **operands, struct attach_options *options, struct error *error)
{
	struct job_id id = {0};

	if (!operands[0] || operands[1] || job_id_parse_with_step(operands[0], &id, NULL) < 0 ||
	    !id.has_step)
		return FAIL(error, EINVAL, "name one step, as JOB.STEP");
	options->job = id.job;
	options->step = id.step;
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct attach_options options = {.output_task = -1, .error_task = -1};
	AUTO_CONTACT struct contact contact = {0};
	const struct command command = {
		.operands = "JOB.STEP",
		.description = "Show a running step's recent output, and follow it to its end.\n",
		.groups = {{&attach_group, &options}},
	};
	struct error error;
	int result = read_step(command_start(&command, argv).operands, &options, &error);

	if (result == 0)
		result = contact_configure(&contact, NULL, &error);
	if (result < 0)
		return command_finish(result, &error);
	options.conf = contact.conf;
	options.controller = contact.target;
	return launch_attach(&options);
}
