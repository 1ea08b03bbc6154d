/* yhrun: runs a program's tasks, in a new job or in the one that it is called from. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/job/binding.h"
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

int main(int argc UNUSED, char **argv)
{
	int64_t began = clock_monotonic();
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	struct step_request step = {0};
	const struct command command = {
		.operands = "PROGRAM [ARGUMENT]...",
		.description = "Run a program's tasks on the cluster's nodes.\n",
		.order = OPTIONS_FIRST,
		.groups = {{&job_group, &request.launch},
			   {&terms_group, &request.launch.terms},
			   {&resource_group, &request.launch.demand},
			   {&step_group, &step},
			   {&binding_group, &request.launch.binding},
			   {&tree_group, &request.launch},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&run_ignored, NULL},
			   {&run_refused, NULL}},
		.variables = variables,
	};

	binding_forget_enclosing();
	struct command_line line = command_start(&command, argv);
	struct error error;

	if (step.lists_mpi) {
		fputs("MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n", stdout);
		return command_finish(0, NULL);
	}
	int result = step_request_complete(&step, &request, line.operands, &error);

	request.launch.began = began;
	return result < 0 ? command_finish(result, &error) : launch_step(&request.launch);
}
