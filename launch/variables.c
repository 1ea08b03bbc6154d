/* The SLURM_ variables of jobs and steps, under their old names and their new. */
#include "launch/variables.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/set/runs.h"
#include "launch/shape.h"
#include "wire/launch.h"

/* Set on each node, so a value inherited from an enclosing step must not travel. */
static const char *const supervisors_own[] = {
	"SLURM_GTIDS",	"SLURM_NODEID",	 "SLURMD_NODENAME", "SLURM_CPUS_ON_NODE", "HOSTNAME",
	"SLURM_PROCID", "SLURM_LOCALID", "SLURM_TASK_PID",  "PMI_RANK",		  "PMI_FD",
};

/* Likewise, by how they begin. */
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

static void unset(struct strings *variables, const char *name)
{
	size_t length = strlen(name), kept = 0;

	for (size_t i = 0; i < variables->count; i++) {
		char *item = variables->items[i];

		if (item[0] == name[0] && !strncmp(item, name, length) && item[length] == '=')
			free(item);
		else
			variables->items[kept++] = item;
	}
	variables->count = kept;
	if (variables->items)
		variables->items[kept] = NULL;
}

static void set(struct strings *variables, const char *name, const char *value)
{
	unset(variables, name);
	strings_add(variables, xasprintf("%s=%s", name, value));
}

static void set_number(struct strings *variables, const char *name, uint32_t value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	set(variables, name, text);
}

static void set_if(struct strings *variables, const char *name, bool known, uint32_t value)
{
	if (known)
		set_number(variables, name, value);
	else
		unset(variables, name);
}

static void set_runs(struct strings *variables, const char *name, const struct runs *runs)
{
	AUTO_FREE char *text = runs_format(runs);

	set(variables, name, text);
}

/* `export` is a list: ALL or NONE, names whose values go along, and NAME=VALUE. */
static void inherit(struct strings *variables, const char *export)
{
	AUTO_FREE char *copy = xstrdup(export ? export : "ALL");
	bool all = !strncasecmp(copy, "ALL", 3) && (!copy[3] || copy[3] == ',');

	for (char **inherited = environ; *inherited; inherited++) {
		if (is_of_enclosing_pmix(*inherited))
			continue;
		if (all || !strncmp(*inherited, "SLURM_", strlen("SLURM_")))
			strings_add(variables, xstrdup(*inherited));
	}
	for (char *rest = copy; export && rest;) {
		char *value = strsep(&rest, ","), *name = strsep(&value, "=");

		if (value || (value = getenv(name)))
			set(variables, name, value);
	}
}

/* The three exclude one another, so a step that gives one hides all of its job's. */
static void describe_memory(struct strings *variables, const Yh__Demand *own,
			    const Yh__Granted__Job *job)
{
	bool asks = own->has_memory_per_node || own->has_memory_per_cpu || own->has_memory_per_gpu;
	uint32_t per_cpu = asks ? own->memory_per_cpu : job->memory_per_cpu;
	uint32_t per_gpu = asks ? own->memory_per_gpu : job->memory_per_gpu;

	set_if(variables, "SLURM_MEM_PER_NODE",
	       asks ? own->has_memory_per_node : job->has_memory_per_node,
	       asks ? own->memory_per_node : job->memory_per_node);
	set_if(variables, "SLURM_MEM_PER_CPU", per_cpu, per_cpu);
	set_if(variables, "SLURM_MEM_PER_GPU", per_gpu, per_gpu);
}

static void describe_shape(struct strings *variables, const Yh__Demand *own,
			   const Yh__Granted__Job *job)
{
	struct step_shape shape = step_shape_inherit(own, job);

	set_if(variables, "SLURM_THREADS_PER_CORE", shape.threads_per_core, shape.threads_per_core);
	set_if(variables, "SLURM_NTASKS_PER_SOCKET", shape.tasks_per_socket,
	       shape.tasks_per_socket);
	set_if(variables, "SLURM_NTASKS_PER_CORE", shape.tasks_per_core, shape.tasks_per_core);
}

/* Every step of a job sets these again, since --jobid may name another job than the shell's. */
static void describe_job(struct strings *variables, const struct launch_options *options,
			 const Yh__Granted__Job *job)
{
	struct runs cpus = runs_borrow(job->cpus_per_node, job->n_cpus_per_node);

	inherit(variables, options->step.export);
	set(variables, "SLURM_CONF", options->conf->path);
	set(variables, "SLURM_CLUSTER_NAME", options->conf->cluster_name);
	set_number(variables, "SLURM_JOB_ID", job->id);
	set_number(variables, "SLURM_JOBID", job->id);
	set(variables, "SLURM_JOB_NAME", job->name);
	set(variables, "SLURM_JOB_PARTITION", job->partition);
	set(variables, "SLURM_JOB_USER", job->user);
	set(variables, "SLURM_JOB_NODELIST", job->nodes);
	set(variables, "SLURM_NODELIST", job->nodes);
	set_number(variables, "SLURM_JOB_NUM_NODES", runs_length(&cpus));
	set_runs(variables, "SLURM_JOB_CPUS_PER_NODE", &cpus);
	describe_memory(variables, &options->demand, job);
	describe_shape(variables, &options->demand, job);
}

static void describe_origin(struct strings *variables, const struct place *place)
{
	set(variables, "SLURM_SUBMIT_DIR", place->current);
	set(variables, "SLURM_SUBMIT_HOST", place->host);
}

/* What was not asked for stays as the enclosing job has it. A new job clears it. */
static void describe_resources(struct strings *variables, const Yh__Demand *demand, bool is_new_job)
{
	const struct {
		const char *name;
		uint32_t value;
		const char *type;
	} counts[] = {
		{"SLURM_GPUS", demand->gpus, demand->gpu_type},
		{"SLURM_GPUS_PER_NODE", demand->gpus_per_node, demand->gpu_type},
		{"SLURM_GPUS_PER_TASK", demand->gpus_per_task, demand->gpu_type},
		{"SLURM_NTASKS_PER_GPU", demand->ntasks_per_gpu, NULL},
		{"SLURM_CPUS_PER_GPU", demand->cpus_per_gpu, NULL},
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		const char *type = counts[i].type;

		if (counts[i].value) {
			AUTO_FREE char *text =
				xasprintf("%s%s%u", type ?: "", type ? ":" : "", counts[i].value);

			set(variables, counts[i].name, text);
		} else if (is_new_job) {
			unset(variables, counts[i].name);
		}
	}
}

static void describe_tasks(struct strings *variables, const struct launch_options *options,
			   const struct place *place, const struct runs *tasks, bool count_them)
{
	set_number(variables, "SLURM_NNODES", runs_length(tasks));
	set_runs(variables, "SLURM_TASKS_PER_NODE", tasks);
	set_if(variables, "SLURM_NTASKS", count_them, runs_sum(tasks));
	set_if(variables, "SLURM_NPROCS", count_them, runs_sum(tasks));
	if (options->demand.has_tasks_per_node)
		set_number(variables, "SLURM_NTASKS_PER_NODE", options->demand.tasks_per_node);
	describe_resources(variables, &options->demand, !options->step.job);
	if (options->demand.overcommit)
		set(variables, "SLURM_OVERCOMMIT", "1");
	if (options->directory)
		set(variables, "PWD", place->directory);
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
	unset(variables, "SLURM_DIST_LLLP");
	if (binding->over_sockets || binding->over_cores) {
		set(variables, "SLURM_DIST_LLLP", over_sockets);
		if (options->step.distribution != DISTRIBUTION_ARBITRARY)
			buffer_printf(&layout, ":%s%s%s", over_sockets,
				      binding->over_cores ? ":" : "",
				      binding->over_cores ? binding_spread_name(binding->over_cores)
							  : "");
	}
	set(variables, "SLURM_DISTRIBUTION", buffer_text(&layout));
	set_if(variables, "SLURM_DIST_PLANESIZE", options->demand.has_plane_size,
	       options->demand.plane_size);
}

void variables_for_job(struct strings *variables, const struct launch_options *options,
		       const struct place *place, const Yh__Granted__Job *job)
{
	const Yh__Demand *demand = &options->demand;
	struct runs tasks = runs_borrow(job->tasks_per_node, job->n_tasks_per_node);

	describe_job(variables, options, job);
	describe_origin(variables, place);
	if (options->step.distribution != DISTRIBUTION_BLOCK || options->binding.over_sockets ||
	    options->binding.over_cores)
		describe_layout(variables, options);
	describe_tasks(variables, options, place, &tasks,
		       demand->has_tasks || demand->has_tasks_per_node);
	set_if(variables, "SLURM_CPUS_PER_TASK", demand->has_cpus_per_task, demand->cpus_per_task);
}

static void describe_step(struct strings *variables, const Yh__Credential *credential,
			  const struct runs *tasks)
{
	char name[32];

	set_number(variables, "SLURM_JOB_UID", credential->identity->uid);
	set_number(variables, "SLURM_JOB_GID", credential->identity->gid);
	set_number(variables, "SLURM_STEP_ID", credential->id->step);
	set_number(variables, "SLURM_STEPID", credential->id->step);
	set(variables, "SLURM_STEP_NODELIST", credential->nodes);
	set_number(variables, "SLURM_STEP_NUM_NODES", runs_length(tasks));
	set_number(variables, "SLURM_STEP_NUM_TASKS", runs_sum(tasks));
	set_runs(variables, "SLURM_STEP_TASKS_PER_NODE", tasks);
	set_number(variables, "PMI_SIZE", runs_sum(tasks));
	snprintf(name, sizeof(name), "%u.%u", credential->id->job, credential->id->step);
	set(variables, "PMI_JOBID", name);
}

void variables_for_step(struct strings *variables, const struct launch_options *options,
			const struct place *place, const Yh__Granted *granted,
			const struct lease *lease)
{
	const Yh__Credential *credential = lease_credential(lease);
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);

	describe_job(variables, options, granted->job);
	if (!options->step.job || !getenv("SLURM_SUBMIT_DIR"))
		describe_origin(variables, place);
	describe_tasks(variables, options, place, &tasks, true);
	describe_step(variables, credential, &tasks);
	describe_layout(variables, options);
	if (options->step.without_pmi) {
		unset(variables, "PMI_SIZE");
		unset(variables, "PMI_JOBID");
	} else if (!options->step.without_pmix && !getenv("MPIR_CVAR_PMI_VERSION")) {
		set(variables, "MPIR_CVAR_PMI_VERSION",
		    "1"); /* MPICH 5 will not choose for itself */
	}
	set_if(variables, "SLURM_CPUS_PER_TASK", granted->step->has_cpus_per_task,
	       granted->step->cpus_per_task);
	set_if(variables, "SLURM_LABELIO", options->step.label, 1);
	set(variables, "SLURM_LAUNCH_NODE_IPADDR",
	    rpc_client_local_address(lease_controller(lease)));
	for (size_t i = 0; i < ARRAY_SIZE(supervisors_own); i++)
		unset(variables, supervisors_own[i]);
}

void variables_for_terminal(struct strings *variables, const Yh__Launch__Window *window)
{
	set_number(variables, "SLURM_PTY_WIN_ROW", window->rows);
	set_number(variables, "SLURM_PTY_WIN_COL", window->columns);
}
