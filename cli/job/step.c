/* The table of a step's options, and how their values are read. */
#include "cli/job/step.h"

#include <string.h>

#include "base/text/names.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "cli/options/values.h"

static int set_job(void *field, const char *value, struct error *error)
{
	return job_id_parse(value, field, error);
}

static int set_number(uint32_t *field, const char *value, uint32_t most, struct error *error)
{
	uint64_t number = 0;
	int result = number_parse(value, 0, most, &number, error);

	*field = number;
	return result;
}

static int set_relative(void *field, const char *value, struct error *error)
{
	int result = set_number(field, value, INT32_MAX, error);

	++*(uint32_t *)field;
	return result;
}

static int set_wait(void *field, const char *value, struct error *error)
{
	struct step_request *step = field;

	step->has_wait = true;
	return set_number(&step->options.wait, value, INT32_MAX, error);
}

static int set_kill_on_bad_exit(void *field, const char *value, struct error *error)
{
	struct step_request *step = field;
	uint32_t wanted = 1;
	int result = value ? set_number(&wanted, value, 1, error) : 0;

	step->has_kill_on_bad_exit = true;
	step->options.kill_on_bad_exit = wanted;
	return result;
}

int step_set_open_mode(void *field, const char *value, struct error *error)
{
	*(bool *)field = *value && strncasecmp(value, "append", strlen(value)) == 0;
	if (*(bool *)field || (*value && strncasecmp(value, "truncate", strlen(value)) == 0))
		return 0;
	return FAIL(error, EINVAL, "'%s' is neither append nor truncate", value);
}

bool step_is_list_of_limits(const char *word)
{
	return names_parse_limits(word, &(uint32_t){0}, NULL) == 0;
}

int step_set_propagate(void *field, const char *value, struct error *error)
{
	struct step_options *options = field;

	options->limits_were_chosen = true;
	return names_parse_limits(value ? value : "ALL", &options->limits, error);
}

static int set_mpi(void *field, const char *value, struct error *error)
{
	struct step_request *step = field;

	step->lists_mpi = strcasecmp(value, "list") == 0;
	step->has_mpi = true;
	step->options.without_pmi = strcasecmp(value, "pmi2") != 0;
	step->options.without_pmix = !names_is_pmix(value);
	if (step->lists_mpi || !step->options.without_pmi || !step->options.without_pmix ||
	    strcasecmp(value, "none") == 0)
		return 0;
	return FAIL(error, ENOTSUP, "'%s' is not on offer; see --mpi=list", value);
}

static int set_bcast(void *field, const char *value, struct error *error)
{
	*(const char **)field = "";
	return value && *value ? option_set_text(field, value, error) : 0;
}

#define SETS_STEP(setter, member) SETS(setter, struct step_request, member)

static const struct option_spec step_options[] = {
	{"jobid", 0, "ID", "run in this job; by default $SLURM_JOB_ID",
	 SETS_STEP(set_job, options.job)},
	{"het-group", 0, "NUMBERS", "run in these components of a heterogeneous job",
	 SETS_STEP(option_set_flag, names_group), .aliases = {"pack-group"}},
	{"relative", 'r', "PLACE", "start at this node of the job, from 0",
	 SETS_STEP(set_relative, relative)},
	{"exact", 0, NULL, "take only the CPUs asked for, and wait for them",
	 SETS_STEP(option_set_flag, exact)},
	{"overlap", 0, NULL, "share CPUs with other steps after all",
	 SETS_STEP(option_set_flag, overlap)},
	{"external-launcher", 0, NULL, "the tasks start others: give them all of the job's CPUs",
	 SETS_STEP(option_set_flag, is_launcher)},
	{"multi-prog", 0, NULL, "PROGRAM is a file that gives each task its own",
	 SETS_STEP(option_set_flag, multi_program)},
	{"mpi", 0, "KIND", "none, pmi2, pmix or list; never needed", .set = set_mpi},

	{"bcast", 0, "[DEST]", "send the program to the nodes, and remove it afterwards",
	 SETS_STEP(set_bcast, bcast.options.destination)},
	{"send-libs", 0, "[yes|no]", "send its libraries with it",
	 SETS_STEP(bcast_set_libraries, bcast)},
	{"bcast-exclude", 0, "DIRECTORIES", "whose libraries are not sent; or NONE",
	 SETS_STEP(bcast_set_excluded, bcast)},
	{"compress", 0, "[lz4|zstd]", "compress what is sent, where it gains by that",
	 SETS_STEP(bcast_set_codec, bcast)},

	{"input", 'i', "FROM", "all, none, a task, or a file pattern",
	 SETS_STEP(option_set_text, options.input)},
	{"output", 'o', "TO", "the same for stdout, and by default stderr",
	 SETS_STEP(option_set_text, options.output)},
	{"error", 'e', "TO", "the same for stderr", SETS_STEP(option_set_text, options.error)},
	{"open-mode", 0, "MODE", "append to output files, or truncate them",
	 SETS_STEP(step_set_open_mode, options.append)},
	{"label", 'l', NULL, "put the task's rank before each line of output",
	 SETS_STEP(option_set_flag, options.label)},
	{"unbuffered", 'u', NULL, "pass output on without waiting for whole lines",
	 SETS_STEP(option_set_flag, options.unbuffered)},
	{"pty", 0, NULL, "run task 0 on a terminal", SETS_STEP(option_set_flag, options.pty)},

	{"export", 0, "LIST", "variables to pass on: ALL, NONE, NAME, NAME=VALUE",
	 SETS_STEP(option_set_text, options.export)},
	{"preserve-env", 'E', NULL, "leave SLURM_NNODES, SLURM_NTASKS and the like as they are",
	 SETS_STEP(option_set_flag, options.keeps_sizes)},
	{"propagate", 0, "[LIMITS]", "resource limits to pass on: ALL, NONE, STACK...",
	 SETS_STEP(step_set_propagate, options), .accepts = step_is_list_of_limits},
	{"prolog", 0, "PROGRAM", "run this here before the launch",
	 SETS_STEP(option_set_text, options.prolog)},
	{"epilog", 0, "PROGRAM", "run this here after the step",
	 SETS_STEP(option_set_text, options.epilog)},
	{"task-prolog", 0, "PROGRAM", "run this before each task",
	 SETS_STEP(option_set_text, options.task_prolog)},
	{"task-epilog", 0, "PROGRAM", "run this after each task",
	 SETS_STEP(option_set_text, options.task_epilog)},

	{"restart-dir", 0, "DIRECTORY", "go on from the images of a checkpoint",
	 SETS_STEP(option_set_text, options.restart_directory)},
	{"resume-step", 0, "JOB.STEP", "for yhrun_cr: go on from that step's images in this job",
	 SETS_STEP(option_set_text, options.resumed_step)},
	{"step-id-fd", 0, "NUMBER", "for yhrun_cr: write the step's id to this descriptor",
	 SETS_STEP(option_set_count, options.id_fd)},

	{"wait", 'W', "SECONDS", "end the step so long after the first task's exit",
	 .set = set_wait},
	{"kill-on-bad-exit", 'K', "[0|1]", "end the step when a task fails",
	 .set = set_kill_on_bad_exit},
	{"disable-status", 'X', NULL, "pass Ctrl-C straight to the tasks",
	 SETS_STEP(option_set_flag, options.disable_status)},
	{"quit-on-interrupt", 0, NULL, "end the step at the first Ctrl-C",
	 SETS_STEP(option_set_flag, options.quit_on_interrupt)},
	{"timing", 0, NULL, "show where the launch's time went",
	 SETS_STEP(option_set_flag, options.timing)},
	{0},
};

const struct option_group step_group = {"The step", step_options, OPTIONS_OBEYED};
