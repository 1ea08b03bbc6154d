/* The SLURM_ variables of jobs and steps, under their old names and their new. */
#include "launch/variables.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/set/runs.h"
#include "spank/plugins.h"
#include "wire/het_variables.h"
#include "wire/launch.h"
#include "wire/variables.h"

/* Set on each node, so a value inherited from an enclosing step must not travel. */
static const char *const supervisors_own[] = {
	"SLURM_GTIDS",	"SLURM_NODEID",	 "SLURMD_NODENAME", "SLURM_CPUS_ON_NODE", "HOSTNAME",
	"SLURM_PROCID", "SLURM_LOCALID", "SLURM_TASK_PID",  "PMI_RANK",		  "PMI_FD",
};

/* A script that is submitted from within a step is no part of it, and MPIs must not think so. */
static const char *const steps_own[] = {
	"SLURM_STEP_ID",
	"SLURM_STEPID",
	"SLURM_STEP_NODELIST",
	"SLURM_STEP_NUM_NODES",
	"SLURM_STEP_NUM_TASKS",
	"SLURM_STEP_TASKS_PER_NODE",
	"SLURM_LABELIO",
	"SLURM_LAUNCH_NODE_IPADDR",
	"SLURM_SRUN_COMM_HOST",
	"PMI_SIZE",
	"PMI_JOBID",
};

/* PMIx's, by how they begin. */
static const char *const pmix_own[] = {
	"PMIX_SERVER_URI",	   "PMIX_NAMESPACE=",	  "PMIX_RANK=",
	"PMIX_HOSTNAME=",	   "PMIX_SECURITY_MODE=", "PMIX_GDS_MODULE=",
	"PMIX_BFROP_BUFFER_TYPE=",
};

static bool is_of_enclosing_pmix(const char *variable)
{
	for (size_t i = 0; *variable == 'P' && i < ARRAY_SIZE(pmix_own); i++) {
		if (!strncmp(variable, pmix_own[i], strlen(pmix_own[i])))
			return true;
	}
	return !strncmp(variable, LAUNCH_SEGMENTS_VARIABLE, strlen(LAUNCH_SEGMENTS_VARIABLE)) &&
	       strstr(variable, LAUNCH_DIRECTORY_STEM);
}

static bool exports(const char *export, const char *word)
{
	return !strncasecmp(export ?: "ALL", word, strlen(word)) &&
	       (!export || !export[strlen(word)] || export[strlen(word)] == ',');
}

bool variables_want_login(const char *export)
{
	return !exports(export, "ALL") && !exports(export, "NIL");
}

/* Cuts the next item off a list. Quotes round a whole value keep its commas, and stay in it. */
static char *take_item(char **rest)
{
	char *item = *rest, *value = item + strcspn(item, "=,");
	bool is_quoted = *value == '=' && (value[1] == '"' || value[1] == '\'');
	char *end = is_quoted ? strchr(value + 2, value[1]) : NULL;

	if (!end || (end[1] && end[1] != ','))
		return strsep(rest, ",");
	*rest = end[1] ? end + 2 : NULL;
	end[1] = '\0';
	return item;
}

/* `export` is a list: ALL or NONE, names whose values go along, and NAME=VALUE. */
static void inherit(struct strings *variables, const char *export)
{
	AUTO_FREE char *copy = xstrdup(export ? export : "ALL");
	bool all = exports(export, "ALL");

	for (char **inherited = environ; *inherited; inherited++) {
		if (is_of_enclosing_pmix(*inherited))
			continue;
		if (all || !strncmp(*inherited, "SLURM_", strlen("SLURM_")))
			strings_add(variables, xstrdup(*inherited));
	}
	for (char *rest = copy; export && rest;) {
		char *value = take_item(&rest), *name = strsep(&value, "=");

		if (value || (value = getenv(name)))
			variables_set(variables, name, value);
	}
}

static void begin(struct strings *variables, const struct launch_options *options,
		  const struct place *place)
{
	inherit(variables, options->step.export);
	if (options->plugins)
		plugins_export_options(options->plugins, "", variables);
	variables_set(variables, "SLURM_CONF", options->conf->path);
	variables_set(variables, "SLURM_CLUSTER_NAME", options->conf->cluster_name);
	if (options->demand.checkpoint_directory || !options->step.job)
		variables_set(variables, "SLURM_CHECKPOINT_IMAGE_DIR",
			      options->demand.checkpoint_directory);
	if (options->directory)
		variables_set(variables, "PWD", place->directory);
}

static void describe_origin(struct strings *variables, const struct place *place)
{
	variables_set(variables, "SLURM_SUBMIT_DIR", place->current);
	variables_set(variables, "SLURM_SUBMIT_HOST", place->host);
}

static void describe_layout(struct strings *variables, const struct launch_options *options)
{
	static const char *const names[] = {
		[DISTRIBUTION_BLOCK] = "block",
		[DISTRIBUTION_CYCLIC] = "cyclic",
		[DISTRIBUTION_PLANE] = "plane",
		[DISTRIBUTION_ARBITRARY] = "arbitrary",
	};
	const struct binding_options *binding = &options->binding;
	const char *over_sockets = binding_spread_name(binding->over_sockets);
	AUTO_BUFFER struct buffer layout = {0};

	buffer_append_text(&layout, names[options->step.distribution]);
	variables_unset(variables, "SLURM_DIST_LLLP");
	if (binding->over_sockets || binding->over_cores) {
		variables_set(variables, "SLURM_DIST_LLLP", over_sockets);
		if (options->step.distribution != DISTRIBUTION_ARBITRARY)
			buffer_printf(&layout, ":%s%s%s", over_sockets,
				      binding->over_cores ? ":" : "",
				      binding->over_cores ? binding_spread_name(binding->over_cores)
							  : "");
	}
	variables_set(variables, "SLURM_DISTRIBUTION", buffer_text(&layout));
	variables_set_if(variables, "SLURM_DIST_PLANESIZE", options->demand.has_plane_size,
			 options->demand.plane_size);
}

static bool has_layout(const struct launch_options *options)
{
	return options->step.distribution != DISTRIBUTION_BLOCK || options->binding.over_sockets ||
	       options->binding.over_cores;
}

static void describe_component_layouts(struct strings *variables,
				       const struct launch_options *first)
{
	size_t component = 0;

	for (const struct launch_options *each = first; each; each = each->next) {
		AUTO_STRINGS struct strings own = {0};

		if (has_layout(each))
			describe_layout(&own, each);
		het_variables_add(variables, &own, component++);
	}
}

static void begin_job(struct strings *variables, const struct launch_options *options,
		      const struct place *place)
{
	begin(variables, options, place);
	describe_origin(variables, place);
	if (has_layout(options))
		describe_layout(variables, options);
	het_variables_unset(variables, NULL);
	if (options->next)
		describe_component_layouts(variables, options);
}

void variables_for_job(struct strings *variables, const struct launch_options *options,
		       const struct place *place, const Yh__Granted__Job *job)
{
	begin_job(variables, options, place);
	variables_describe_job(variables, &options->demand, job);
	het_variables_describe(variables, job);
	variables_describe_allocation(variables, &options->demand, job);
}

static void leave_to_supervisor(struct strings *variables)
{
	for (size_t i = 0; i < ARRAY_SIZE(supervisors_own); i++)
		variables_unset(variables, supervisors_own[i]);
}

void variables_for_script(struct strings *variables, const struct launch_options *options,
			  const struct place *place)
{
	begin_job(variables, options, place);
	if (options->step.export)
		variables_set(variables, "SLURM_EXPORT_ENV", options->step.export);
	for (size_t i = 0; i < ARRAY_SIZE(steps_own); i++)
		variables_unset(variables, steps_own[i]);
	leave_to_supervisor(variables);
}

static void describe_step(struct strings *variables, const Yh__Credential *credential,
			  const struct runs *tasks)
{
	char name[32];

	variables_set_number(variables, "SLURM_JOB_UID", credential->identity->uid);
	variables_set_number(variables, "SLURM_JOB_GID", credential->identity->gid);
	variables_set_number(variables, "SLURM_STEP_ID", credential->id->step);
	variables_set_number(variables, "SLURM_STEPID", credential->id->step);
	variables_set(variables, "SLURM_STEP_NODELIST", credential->nodes);
	variables_set_number(variables, "SLURM_STEP_NUM_NODES", runs_length(tasks));
	variables_set_number(variables, "SLURM_STEP_NUM_TASKS", runs_sum(tasks));
	variables_set_runs(variables, "SLURM_STEP_TASKS_PER_NODE", tasks);
	variables_set_number(variables, "PMI_SIZE", runs_sum(tasks));
	snprintf(name, sizeof(name), "%u.%u", credential->id->job, credential->id->step);
	variables_set(variables, "PMI_JOBID", name);
}

void variables_for_step(struct strings *variables, const struct launch_options *options,
			const struct place *place, const Yh__Granted *granted,
			const struct lease *lease)
{
	const Yh__Credential *credential = lease_credential(lease);
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);

	begin(variables, options, place);
	/* Every step sets these again, since --jobid may name another job than the shell's. */
	variables_describe_job(variables, &options->demand, granted->job);
	het_variables_describe(variables, granted->job);
	if (!options->step.job || !getenv("SLURM_SUBMIT_DIR"))
		describe_origin(variables, place);
	variables_describe_tasks(variables, &options->demand, &tasks, !options->step.job);
	if (options->step.keeps_sizes)
		variables_keep_sizes(variables);
	if (options->step.shows_own_name)
		variables_set(variables, "SLURM_JOB_NAME", options->demand.name);
	describe_step(variables, credential, &tasks);
	describe_layout(variables, options);
	if (options->step.without_pmi) {
		variables_unset(variables, "PMI_SIZE");
		variables_unset(variables, "PMI_JOBID");
	} else if (!options->step.without_pmix && !getenv("MPIR_CVAR_PMI_VERSION")) {
		variables_set(variables, "MPIR_CVAR_PMI_VERSION",
			      "1"); /* MPICH 5 will not choose for itself */
	}
	variables_set_if(variables, "SLURM_CPUS_PER_TASK", granted->step->has_cpus_per_task,
			 granted->step->cpus_per_task);
	variables_set_if(variables, "SLURM_LABELIO", options->step.label, 1);
	variables_set(variables, "SLURM_LAUNCH_NODE_IPADDR",
		      rpc_client_local_address(lease_controller(lease)));
	variables_set(variables, "SLURM_SRUN_COMM_HOST",
		      rpc_client_local_address(lease_controller(lease)));
	leave_to_supervisor(variables);
}

void variables_for_terminal(struct strings *variables, const Yh__Launch__Window *window)
{
	variables_set_number(variables, "SLURM_PTY_WIN_ROW", window->rows);
	variables_set_number(variables, "SLURM_PTY_WIN_COL", window->columns);
}
