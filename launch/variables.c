/* The SLURM_ variables of jobs and steps, under their old names and their new. */
#include "launch/variables.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/set/runs.h"

/* Set on each node, so a value inherited from an enclosing step must not travel. */
static const char *const supervisors_own[] = {
	"SLURM_GTIDS",	"SLURM_NODEID",	 "SLURMD_NODENAME", "SLURM_CPUS_ON_NODE", "HOSTNAME",
	"SLURM_PROCID", "SLURM_LOCALID", "SLURM_TASK_PID",  "PMI_RANK",		  "PMI_FD",
};

static void add(struct variables *variables, char *owned)
{
	RESERVE(variables->items, variables->capacity, variables->count + 2);
	variables->items[variables->count++] = owned;
	variables->items[variables->count] = NULL;
}

static void unset(struct variables *variables, const char *name)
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

static void set(struct variables *variables, const char *name, const char *value)
{
	unset(variables, name);
	add(variables, xasprintf("%s=%s", name, value));
}

static void set_number(struct variables *variables, const char *name, uint32_t value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	set(variables, name, text);
}

static void set_if(struct variables *variables, const char *name, bool known, uint32_t value)
{
	if (known)
		set_number(variables, name, value);
	else
		unset(variables, name);
}

static void set_runs(struct variables *variables, const char *name, const struct runs *runs)
{
	AUTO_FREE char *text = runs_format(runs);

	set(variables, name, text);
}

/* Every step of a job sets these again, since --jobid may name another job than the shell's. */
static void describe_job(struct variables *variables, const struct launch_options *options,
			 const Yh__Granted__Job *job)
{
	struct runs cpus = runs_borrow(job->cpus_per_node, job->n_cpus_per_node);

	for (char **inherited = environ; *inherited; inherited++)
		add(variables, xstrdup(*inherited));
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
	set_if(variables, "SLURM_MEM_PER_NODE", job->has_memory_per_node, job->memory_per_node);
}

static void describe_origin(struct variables *variables, const struct place *place)
{
	set(variables, "SLURM_SUBMIT_DIR", place->current);
	set(variables, "SLURM_SUBMIT_HOST", place->host);
}

static void describe_tasks(struct variables *variables, const struct launch_options *options,
			   const struct place *place, const struct runs *tasks, bool count_them)
{
	set_number(variables, "SLURM_NNODES", runs_length(tasks));
	set_runs(variables, "SLURM_TASKS_PER_NODE", tasks);
	set_if(variables, "SLURM_NTASKS", count_them, runs_sum(tasks));
	set_if(variables, "SLURM_NPROCS", count_them, runs_sum(tasks));
	if (options->demand.has_tasks_per_node)
		set_number(variables, "SLURM_NTASKS_PER_NODE", options->demand.tasks_per_node);
	if (options->demand.overcommit)
		set(variables, "SLURM_OVERCOMMIT", "1");
	if (options->directory)
		set(variables, "PWD", place->directory);
}

void variables_for_job(struct variables *variables, const struct launch_options *options,
		       const struct place *place, const Yh__Granted__Job *job)
{
	const Yh__Demand *demand = &options->demand;
	struct runs tasks = runs_borrow(job->tasks_per_node, job->n_tasks_per_node);

	describe_job(variables, options, job);
	describe_origin(variables, place);
	describe_tasks(variables, options, place, &tasks,
		       demand->has_tasks || demand->has_tasks_per_node);
	set_if(variables, "SLURM_CPUS_PER_TASK", demand->has_cpus_per_task, demand->cpus_per_task);
}

static void describe_step(struct variables *variables, const Yh__Credential *credential,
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
	set(variables, "SLURM_DISTRIBUTION", "block");
	set_number(variables, "PMI_SIZE", runs_sum(tasks));
	snprintf(name, sizeof(name), "%u.%u", credential->id->job, credential->id->step);
	set(variables, "PMI_JOBID", name);
}

void variables_for_step(struct variables *variables, const struct launch_options *options,
			const struct place *place, const Yh__Granted *granted,
			const struct lease *lease)
{
	const Yh__Credential *credential = lease_credential(lease);
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);

	describe_job(variables, options, granted->job);
	if (!options->job || !getenv("SLURM_SUBMIT_DIR"))
		describe_origin(variables, place);
	describe_tasks(variables, options, place, &tasks, true);
	describe_step(variables, credential, &tasks);
	set_if(variables, "SLURM_CPUS_PER_TASK", granted->step->has_cpus_per_task,
	       granted->step->cpus_per_task);
	set_if(variables, "SLURM_LABELIO", options->label, 1);
	set(variables, "SLURM_LAUNCH_NODE_IPADDR",
	    rpc_client_local_address(lease_controller(lease)));
	for (size_t i = 0; i < ARRAY_SIZE(supervisors_own); i++)
		unset(variables, supervisors_own[i]);
}

void variables_release(struct variables *variables)
{
	while (variables->count)
		free(variables->items[--variables->count]);
	free(variables->items);
}
