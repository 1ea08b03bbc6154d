/* Settles a step's options against one another, the enclosing job and the configuration. */
#include <string.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "cli/job/resources.h"
#include "cli/job/step.h"
#include "cli/job/terms.h"
#include "cli/options/variables.h"
#include "wire/message.h"

enum { NICEST = 19 };

static bool asks_for_every_node(const struct launch_options *launch)
{
	const char *text = getenv("SLURM_JOB_NUM_NODES") ?: getenv("SLURM_NNODES");
	const Yh__Demand *demand = &launch->demand;
	uint64_t count = 0;

	return launch->step.job && text && number_parse(text, 1, UINT32_MAX, &count, NULL) == 0 &&
	       demand->min_nodes == count;
}

/*
 * These describe a size as a whole, so a command line that gives any part of one overrules all.
 * A -N that only repeats the job's own changes no part.
 */
static int inherit_size(struct launch_options *launch, struct error *error)
{
	static const struct option_variable nodes[] = {
		{"SLURM_JOB_NUM_NODES", "nodes", false},
		{"SLURM_NNODES", "nodes", false},
		{0},
	};
	static const struct option_variable tasks[] = {
		{"SLURM_NPROCS", "ntasks", false},
		{"SLURM_NTASKS", "ntasks", false},
		{0},
	};
	const struct option_binding bindings[] = {{&job_group, launch}, {0}};
	Yh__Demand *demand = &launch->demand;

	if ((demand->has_min_nodes && !asks_for_every_node(launch)) || demand->has_tasks ||
	    demand->has_tasks_per_node || demand->include_nodes || demand->exclude_nodes ||
	    demand->has_relative || launch->step.distribution == DISTRIBUTION_ARBITRARY)
		return 0;
	if (demand->has_min_nodes)
		return options_parse_variables(bindings, tasks, error);
	int result = options_parse_variables(bindings, nodes, error)
			     ?: options_parse_variables(bindings, tasks, error);

	/* Every node gets a GPU, so a step with few of them cannot span its job. */
	if (demand->has_gpus && demand->gpus < demand->min_nodes)
		demand->min_nodes = demand->max_nodes = demand->gpus;
	return result;
}

/* Inside a job, the variable has that job's name, which is no step's default. */
static void settle_name(struct launch_options *launch)
{
	char *inherited = getenv("SLURM_JOB_NAME");

	launch->step.shows_own_name = launch->demand.name;
	if (!launch->demand.name && !launch->step.job && inherited && *inherited)
		launch->demand.name = inherited;
}

/* Scripts often repeat their job's own partition here, and that deserves no warning. */
static void drop_partition(struct launch_options *launch)
{
	const char *own = getenv("SLURM_JOB_PARTITION");

	if (launch->partition && (!own || strcmp(own, launch->partition) != 0))
		log_warning("--partition has no effect on a step: it runs on the nodes of job %u",
			    launch->step.job);
	launch->partition = NULL;
}

static int settle_sharing(const struct step_request *step, struct launch_options *launch,
			  struct error *error)
{
	Yh__Demand *demand = &launch->demand;
	bool narrow = step->exact || demand->exclusive;

	if (step->relative && (!launch->step.job || demand->include_nodes || demand->exclude_nodes))
		return FAIL(error, EINVAL,
			    "--relative needs a job to count in, and neither -w nor -x");
	if (step->names_group && !launch->step.job)
		return FAIL(error, EINVAL, "--het-group needs a job to run in: see --jobid");
	if (!launch->step.job)
		return 0;
	launch->names_group = step->names_group;
	if (step->relative)
		MESSAGE_SET(demand, relative, step->relative - 1);
	MESSAGE_SET(demand, exclusive, narrow && !step->overlap);
	if (step->exact && step->overlap && !demand->has_cpus_per_task)
		MESSAGE_SET(demand, cpus_per_task, 1);
	demand->has_least_time = false;
	demand->has_oversubscribe = demand->oversubscribe = false;
	drop_partition(launch);
	terms_warn_for_step(&launch->terms, launch->step.job);
	return 0;
}

static int read_programs(struct launch_options *launch, char **arguments, struct error *error)
{
	Yh__Demand *demand = &launch->demand;
	int result = multi_program_read(arguments[0], arguments + 1, &launch->step.programs, error);
	uint32_t named = result < 0 ? 0 : multi_program_task_count(launch->step.programs);

	if (named && !demand->has_tasks && !demand->has_tasks_per_node)
		MESSAGE_SET(demand, tasks, named);
	return result;
}

static int check_bcast(const struct step_request *step, struct error *error)
{
	const struct bcast_request *bcast = &step->bcast;

	if (bcast->options.destination && step->multi_program)
		return FAIL(error, EINVAL,
			    "--bcast sends one program, and cannot go with --multi-prog");
	if (!bcast->options.destination &&
	    (bcast->options.sends_libraries || bcast->options.codec || bcast->options.excluded))
		log_warning("--send-libs, --bcast-exclude and --compress have no effect without "
			    "--bcast");
	return 0;
}

static const char *choose_hook(const char *given, const char *configured)
{
	const char *hook = given ? given : configured;

	return hook && strcasecmp(hook, "none") != 0 ? hook : NULL;
}

void step_options_inherit(struct step_options *options, const struct conf *conf)
{
	if (!options->limits_were_chosen)
		options->limits = conf->propagated_limits & ~conf->withheld_limits;
	if (!options->sets_niceness && conf->propagates_priority) {
		/* Only upward: the tasks' user has no right to a better priority. */
		options->niceness = getpriority(PRIO_PROCESS, 0);
		options->sets_niceness = options->niceness > 0;
	}
}

static void apply_configuration(const struct step_request *step, const struct conf *conf,
				struct step_options *options)
{
	options->bcast = bcast_request_complete(&step->bcast, conf);
	options->prolog = choose_hook(options->prolog, conf->run_prolog);
	options->epilog = choose_hook(options->epilog, conf->run_epilog);
	if (!step->has_wait)
		options->wait = conf->wait_time;
	if (!step->has_kill_on_bad_exit)
		options->kill_on_bad_exit = conf->kill_on_bad_exit;
	if (!step->has_mpi) {
		options->without_pmi = conf->mpi_default == CONF_MPI_PMIX;
		options->without_pmix = conf->mpi_default == CONF_MPI_PMI;
	}
	step_options_inherit(options, conf);
}

/* What the job has said of each task is meant for the ranks that a launcher's daemon starts. */
static void make_way_for_launcher(struct launch_options *launch)
{
	Yh__Demand *demand = &launch->demand;

	MESSAGE_SET(demand, is_launcher, true);
	demand->has_cpus_per_task = demand->has_cpus_per_gpu = demand->has_exclusive = false;
	demand->has_gpus_per_task = demand->has_ntasks_per_gpu = false;
	launch->binding.cpus.kind = BIND(NONE);
	launch->binding.gpus.kind = BIND(NONE);
}

int step_request_complete(struct step_request *step, struct job_request *job, char **arguments,
			  struct error *error)
{
	struct launch_options *launch = &job->launch;
	struct step_options *options = &launch->step;
	uint32_t enclosing = 0;

	if (!arguments[0])
		return FAIL(error, EINVAL, "no program to run; see --help");
	step->options.distribution = options->distribution;
	*options = step->options;
	options->sets_niceness = launch->terms.has_nice && launch->terms.nice >= 0;
	options->niceness = MIN(launch->terms.nice, NICEST);
	if (options->pty && (options->input || options->output || options->error))
		return FAIL(error, EINVAL, "--pty cannot go with --input, --output or --error");
	int result = job_id_find_enclosing(&enclosing, options->job ? NULL : error);

	if (result < 0 && !options->job)
		return result;
	options->job = options->job ? options->job : enclosing;
	settle_name(launch);
	result = check_bcast(step, error) ?: settle_sharing(step, launch, error);
	if (result == 0 && step->multi_program)
		result = read_programs(launch, arguments, error);
	resources_imply_tasks(&launch->demand);
	if (result == 0 && enclosing && options->job == enclosing)
		result = resources_inherit(&launch->demand, error);
	if (result == 0 && options->job == enclosing)
		result = inherit_size(launch, error);
	if (step->is_launcher && options->job)
		make_way_for_launcher(launch);
	if (result == 0)
		result = job_request_complete(job, arguments, error);
	if (result == 0)
		apply_configuration(step, launch->conf, options);
	return result;
}

int step_check_components(const struct launch_options *first, struct error *error)
{
	for (const struct launch_options *own = first; first->next && own; own = own->next) {
		if (own->step.programs)
			return FAIL(error, EINVAL,
				    "--multi-prog cannot go with several components: give each its "
				    "own program");
		if (own->step.bcast.destination && strcmp(*own->arguments, *first->arguments) != 0)
			return FAIL(error, EINVAL,
				    "--bcast sends one program, and the components run several: "
				    "send them with yhbcast");
	}
	return 0;
}
