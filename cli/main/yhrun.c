/* yhrun: runs a program's tasks, in a new job or in the one that it is called from. */
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/job/id.h"
#include "cli/job/request.h"
#include "cli/lacking.h"

static int set_job(void *field, const char *value, struct error *error)
{
	return job_id_parse(value, field, error);
}

static const struct option_spec step_options[] = {
	{"jobid", 0, "ID", "run in this job; by default $SLURM_JOB_ID",
	 SETS(set_job, struct launch_options, job)},
	{"label", 'l', NULL, "put the task's rank before each line of output",
	 SETS(option_set_flag, struct launch_options, label)},
	{"timing", 0, NULL, "show where the launch's time went",
	 SETS(option_set_flag, struct launch_options, timing)},
	{0},
};

static const struct option_group step_group = {"The step", step_options, OPTIONS_OBEYED};

static const struct option_spec overlap_options[] = {
	{"overlap", 0, NULL, "share CPUs with other steps, despite --exclusive",
	 .set = option_set_flag},
	{0},
};

static const struct option_group overlap_group = {NULL, overlap_options, OPTIONS_OBEYED};

static int inherit_job(uint32_t *job, struct error *error)
{
	static const char *const variables[] = {"SLURM_JOB_ID", "SLURM_JOBID"};

	for (size_t i = 0; !*job && i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value && job_id_parse(value, job, error) < 0) {
			error_prefix(error, "%s", variables[i]);
			return -EINVAL;
		}
	}
	return 0;
}

/* Scripts often repeat their job's own partition here, and that deserves no warning. */
static void drop_partition(struct launch_options *launch)
{
	const char *own = getenv("SLURM_JOB_PARTITION");

	if (launch->partition && (!own || strcmp(own, launch->partition) != 0))
		log_warning("--partition has no effect on a step: it runs on the nodes of job %u",
			    launch->job);
	launch->partition = NULL;
}

static int complete(struct job_request *request, char **arguments, bool overlap,
		    struct error *error)
{
	struct launch_options *launch = &request->launch;

	if (!arguments[0])
		return FAIL(error, EINVAL, "no program to run; see --help");

	int result = inherit_job(&launch->job, error);

	if (result < 0)
		return result;
	if (launch->job)
		drop_partition(launch);
	if (launch->job && overlap)
		launch->demand.exclusive = false;
	return job_request_complete(request, arguments, error);
}

int main(int argc UNUSED, char **argv)
{
	int64_t began = clock_monotonic();
	AUTO_JOB_REQUEST struct job_request request = JOB_REQUEST_INIT;
	bool overlap = false;
	const struct command command = {
		.operands = "PROGRAM [ARGUMENT]...",
		.description = "Run a program's tasks on the cluster's nodes.\n",
		.order = OPTIONS_FIRST,
		.groups = {{&job_group, &request.launch},
			   {&step_group, &request.launch},
			   {&overlap_group, &overlap},
			   {&job_ignored, NULL},
			   {&job_refused, NULL},
			   {&run_ignored, NULL},
			   {&run_refused, NULL}},
	};
	struct command_line line = command_start(&command, argv);
	struct error error;
	int result = complete(&request, line.operands, overlap, &error);

	request.launch.began = began;
	return result < 0 ? command_finish(result, &error) : launch_step(&request.launch);
}
