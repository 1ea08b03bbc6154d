/* yhrun: runs a program's tasks, in a new job or in the one that it is called from. */
#include <stdio.h>
#include <unistd.h>

#include "cli/het/parts.h"
#include "cli/job/binding.h"
#include "cli/job/checkpoint.h"
#include "cli/job/plugins.h"
#include "cli/job/rehearsal.h"
#include "cli/job/resources.h"
#include "cli/job/step.h"
#include "cli/job/terms.h"
#include "cli/lacking.h"

static const struct option_variable variables[] = {
	JOB_VARIABLES("SLURM_"),
	{"SLURM_BCAST", "bcast", false},
	{"SLURM_BCAST_EXCLUDE", "bcast-exclude", false},
	{"SLURM_COMPRESS", "compress", false},
	{"SLURM_CPU_BIND", "cpu-bind", false},
	{"SLURM_CPUS_PER_TASK", "cpus-per-task", false},
	{"SRUN_CPUS_PER_TASK", "cpus-per-task", false},
	{"SLURM_DEPENDENCY", "dependency", false},
	{"SLURM_DISABLE_STATUS", "disable-status", true},
	{"SLURM_DISTRIBUTION", "distribution", false},
	{"SLURM_EPILOG", "epilog", false},
	{"SLURM_EXACT", "exact", true},
	{"SLURM_EXPORT_ENV", "export", false},
	{"SRUN_EXPORT_ENV", "export", false},
	{"SLURM_EXTERNAL_LAUNCHER", "external-launcher", true},
	{"SLURM_IMMEDIATE", "immediate", false},
	{"SLURM_KILL_BAD_EXIT", "kill-on-bad-exit", false},
	{"SLURM_LABELIO", "label", true},
	{"SLURM_MPI_TYPE", "mpi", false},
	{"SLURM_OPEN_MODE", "open-mode", false},
	{"SLURM_OVERLAP", "overlap", true},
	{"SLURM_PROLOG", "prolog", false},
	{"SLURM_REMOTE_CWD", "chdir", false},
	{"SLURM_SEND_LIBS", "send-libs", false},
	{"SLURM_STDERRMODE", "error", false},
	{"SLURM_STDINMODE", "input", false},
	{"SLURM_STDOUTMODE", "output", false},
	{"SLURM_TASK_EPILOG", "task-epilog", false},
	{"SLURM_TASK_PROLOG", "task-prolog", false},
	{"SLURM_UNBUFFEREDIO", "unbuffered", true},
	{"SLURM_WAIT", "wait", false},
	{"SLURM_WORKING_DIR", "chdir", false},
	{0},
};

static struct command describe_command(struct job_request *request, struct step_request *step)
{
	return job_plugins_extend((struct command){
		.operands = "PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...",
		.description = "Run a program's tasks on the cluster's nodes.\n"
			       "After each ':' comes a further component of the same MPI world.\n",
		.order = OPTIONS_FIRST,
		.asks_for_job = true,
		.groups = {{&job_group, &request->launch},
			   {&rehearsal_group, request},
			   {&terms_group, &request->launch.terms},
			   {&resource_group, &request->launch.demand},
			   {&checkpoint_group, &request->launch.demand},
			   {&step_group, step},
			   {&binding_group, &request->launch.binding},
			   {&tree_group, &request->launch},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&run_ignored, NULL},
			   {&run_refused, NULL}},
		.variables = variables,
	});
}

/* It does not return after --mpi=list. */
static int read_component(struct job_request *request, const struct part *part, struct error *error)
{
	struct step_request step = {0};
	char **own = environ;

	environ = part->environment.items ?: own;
	request->launch.environment = part->environment.items;
	request->launch.group = part->group;
	struct command_line line = part_start(part, describe_command(request, &step));

	if (step.lists_mpi) {
		fputs("MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n", stdout);
		exit(command_finish(0, NULL));
	}
	int result = step_request_complete(&step, request, line.operands, error);

	environ = own;
	return result;
}

int main(int argc UNUSED, char **argv)
{
	int64_t began = clock_monotonic();
	AUTO_PARTS struct parts parts = {.kind = PARTS_OF_STEP};
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	struct error error;

	binding_forget_enclosing();
	int result = job_plugins_start(&request, S_CTX_LOCAL, &error);
	const struct command command = describe_command(&request, &(struct step_request){0});

	if (result == 0)
		result = parts_split(&parts, &command, argv, "het-group", &error)
			     ?: parts_assign_groups(&parts, &error)
			     ?: parts_inherit(&parts, &command, &error);
	for (size_t i = 0; i < parts.count && result == 0; i++) {
		result = read_component(i ? job_request_extend(&request) : &request, &parts.each[i],
					&error);
		parts_blame(&parts, i, result, &error);
	}
	result = result
			 ?: step_check_components(&request.launch, &error)
			 ?: job_plugins_settle(&request, &error);
	if (result == 0 && request.is_rehearsal)
		return command_finish_job(job_request_rehearse(&request, &error), &error);
	request.launch.began = began;
	return result < 0 ? command_finish_job(result, &error) : launch_step(&request.launch);
}
