/* yhalloc: obtains nodes, and holds them while a command runs here. */
#include <signal.h>
#include <unistd.h>

#include "base/text/names.h"
#include "cli/het/parts.h"
#include "cli/job/binding.h"
#include "cli/job/plugins.h"
#include "cli/job/request.h"
#include "cli/job/resources.h"
#include "cli/job/terms.h"
#include "cli/lacking.h"

static const struct option_spec shell_options[] = {
	{"no-shell", 0, NULL, "run nothing; hold the nodes until yhcancel", .set = option_set_flag},
	{0},
};

static const struct option_group shell_group = {NULL, shell_options, OPTIONS_OBEYED};

static int set_kill_signal(void *field, const char *value, struct error *error)
{
	/* An interactive shell ignores SIGTERM. */
	*(int *)field = isatty(STDIN_FILENO) ? SIGHUP : SIGTERM;
	return value ? names_parse_signal(value, field, error) : 0;
}

static const struct option_spec command_options[] = {
	{"kill-command", 'K', "[SIGNAL]", "signal the command if the job is revoked",
	 SETS(set_kill_signal, struct launch_options, kill_signal)},
	{0},
};

static const struct option_group command_group = {NULL, command_options, OPTIONS_OBEYED};

static const struct option_variable variables[] = {
	JOB_VARIABLES("SALLOC_"),
	ALLOCATION_VARIABLES("SALLOC_"),
	{"SALLOC_IMMEDIATE", "immediate", false},
	{"SALLOC_KILL_CMD", "kill-command", false},
	{0},
};

static struct command describe_command(struct job_request *request, bool *no_shell)
{
	return job_plugins_extend((struct command){
		.operands = "[: [OPTION]...]... [COMMAND [ARGUMENT]...]",
		.description =
			"Allocate nodes, and run a command (by default $SHELL) on this host.\n"
			"After each ':' comes a further component of a heterogeneous job.\n",
		.order = OPTIONS_FIRST,
		.asks_for_job = true,
		.groups = {{&job_group, &request->launch},
			   {&terms_group, &request->launch.terms},
			   {&chosen_id_group, &request->launch.terms},
			   {&resource_group, &request->launch.demand},
			   {&job_binding_group, &request->launch.binding},
			   {&shell_group, no_shell},
			   {&command_group, &request->launch},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&alloc_ignored, NULL},
			   {&alloc_refused, NULL}},
		.variables = variables,
	});
}

static int read_component(struct job_request *request, const struct part *part, char **shell,
			  struct error *error)
{
	bool no_shell = false;
	char **arguments = part_start(part, describe_command(request, &no_shell)).operands;

	if (no_shell && arguments[0])
		return FAIL(error, EINVAL, "--no-shell takes no command");
	if (!arguments[0])
		arguments = no_shell ? NULL : shell;
	return job_request_complete(request, arguments, error);
}

int main(int argc UNUSED, char **argv)
{
	int64_t began = clock_monotonic();
	AUTO_PARTS struct parts parts = {.kind = PARTS_OF_JOB};
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	char *shell[] = {command_shell(), NULL};
	struct error error;
	int result = job_plugins_start(&request, S_CTX_ALLOCATOR, &error);
	const struct command command = describe_command(&request, &(bool){false});

	if (result == 0)
		result = parts_split(&parts, &command, argv, "", &error)
				 ?: parts_inherit(&parts, &command, &error);
	for (size_t i = 0; i < parts.count && result == 0; i++) {
		result = read_component(i ? job_request_extend(&request) : &request, &parts.each[i],
					shell, &error);
		parts_blame(&parts, i, result, &error);
	}
	result = result ?: job_plugins_settle(&request, &error);
	char *configured[] = {"/bin/sh", "-c",
			      result < 0 ? NULL : request.launch.conf->allocation_command, NULL};

	if (request.launch.arguments == shell && configured[2])
		request.launch.arguments = configured;
	request.launch.began = began;
	return result < 0 ? command_finish_job(result, &error) : launch_allocation(&request.launch);
}
