/* yhalloc: obtains nodes, and holds them while a command runs here. */
#include "cli/command.h"
#include "cli/job/request.h"
#include "cli/lacking.h"

static const struct option_spec shell_options[] = {
	{"no-shell", 0, NULL, "run nothing; hold the nodes until yhcancel", .set = option_set_flag},
	{0},
};

static const struct option_group shell_group = {NULL, shell_options, OPTIONS_OBEYED};

int main(int argc UNUSED, char **argv)
{
	int64_t began = clock_monotonic();
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	bool no_shell = false;
	const struct command command = {
		.operands = "[COMMAND [ARGUMENT]...]",
		.description =
			"Allocate nodes, and run a command (by default $SHELL) on this host.\n",
		.order = OPTIONS_FIRST,
		.groups = {{&job_group, &request.launch},
			   {&shell_group, &no_shell},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&alloc_ignored, NULL},
			   {&alloc_refused, NULL}},
	};
	char **arguments = command_start(&command, argv).operands;
	char *shell[] = {command_shell(), NULL};
	struct error error;

	if (no_shell && arguments[0])
		return command_finish(FAIL(&error, EINVAL, "--no-shell takes no command"), &error);
	if (!arguments[0])
		arguments = no_shell ? NULL : shell;

	int result = job_request_complete(&request, arguments, &error);

	request.launch.began = began;
	return result < 0 ? command_finish(result, &error) : launch_allocation(&request.launch);
}
