/* Each variable is set or unset, so that nothing shows through of an enclosing job. */
#include "wire/variables.h"

#include <stdio.h>
#include <string.h>

#include "wire/step_shape.h"

void variables_unset(struct strings *variables, const char *name)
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

void variables_set(struct strings *variables, const char *name, const char *value)
{
	variables_unset(variables, name);
	if (value)
		strings_add(variables, xasprintf("%s=%s", name, value));
}

void variables_set_number(struct strings *variables, const char *name, uint32_t value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	variables_set(variables, name, text);
}

void variables_set_if(struct strings *variables, const char *name, bool known, uint32_t value)
{
	if (known)
		variables_set_number(variables, name, value);
	else
		variables_unset(variables, name);
}

void variables_set_runs(struct strings *variables, const char *name, const struct runs *runs)
{
	AUTO_FREE char *text = runs_format(runs);

	variables_set(variables, name, text);
}

/* The three exclude one another, so a step that gives one hides all of its job's. */
static void describe_memory(struct strings *variables, const Yh__Demand *own,
			    const Yh__Granted__Job *job)
{
	bool asks = own->has_memory_per_node || own->has_memory_per_cpu || own->has_memory_per_gpu;
	uint32_t per_cpu = asks ? own->memory_per_cpu : job->memory_per_cpu;
	uint32_t per_gpu = asks ? own->memory_per_gpu : job->memory_per_gpu;

	variables_set_if(variables, "SLURM_MEM_PER_NODE",
			 asks ? own->has_memory_per_node : job->has_memory_per_node,
			 asks ? own->memory_per_node : job->memory_per_node);
	variables_set_if(variables, "SLURM_MEM_PER_CPU", per_cpu, per_cpu);
	variables_set_if(variables, "SLURM_MEM_PER_GPU", per_gpu, per_gpu);
}

static void describe_shape(struct strings *variables, const Yh__Demand *own,
			   const Yh__Granted__Job *job)
{
	struct step_shape shape = step_shape_inherit(own, job);

	variables_set_if(variables, "SLURM_THREADS_PER_CORE", shape.threads_per_core,
			 shape.threads_per_core);
	variables_set_if(variables, "SLURM_NTASKS_PER_SOCKET", shape.tasks_per_socket,
			 shape.tasks_per_socket);
	variables_set_if(variables, "SLURM_NTASKS_PER_CORE", shape.tasks_per_core,
			 shape.tasks_per_core);
}

static void describe_array(struct strings *variables, const Yh__Granted__ArrayTask *given)
{
	const Yh__Granted__ArrayTask *task = given ?: &(Yh__Granted__ArrayTask){0};

	variables_set_if(variables, "SLURM_ARRAY_JOB_ID", given, task->array);
	variables_set_if(variables, "SLURM_ARRAY_TASK_ID", given, task->task);
	variables_set_if(variables, "SLURM_ARRAY_TASK_COUNT", given, task->count);
	variables_set_if(variables, "SLURM_ARRAY_TASK_MIN", given, task->first);
	variables_set_if(variables, "SLURM_ARRAY_TASK_MAX", given, task->last);
	variables_set_if(variables, "SLURM_ARRAY_TASK_STEP", given, task->stride);
}

void variables_describe_job(struct strings *variables, const Yh__Demand *own,
			    const Yh__Granted__Job *job)
{
	struct runs cpus = runs_borrow(job->cpus_per_node, job->n_cpus_per_node);

	variables_set_number(variables, "SLURM_JOB_ID", job->id);
	variables_set_number(variables, "SLURM_JOBID", job->id);
	variables_set(variables, "SLURM_JOB_NAME", job->name);
	variables_set(variables, "SLURM_JOB_PARTITION", job->partition);
	variables_set(variables, "SLURM_JOB_USER", job->user);
	variables_set(variables, "SLURM_JOB_ACCOUNT", job->account);
	variables_set(variables, "SLURM_JOB_QOS", job->qos);
	variables_set(variables, "SLURM_JOB_NODELIST", job->nodes);
	variables_set(variables, "SLURM_NODELIST", job->nodes);
	variables_set_number(variables, "SLURM_JOB_NUM_NODES", runs_length(&cpus));
	variables_set_runs(variables, "SLURM_JOB_CPUS_PER_NODE", &cpus);
	variables_set_if(variables, "SLURM_RESTART_COUNT", job->restarts, job->restarts);
	describe_array(variables, job->array_task);
	describe_memory(variables, own, job);
	describe_shape(variables, own, job);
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

			variables_set(variables, counts[i].name, text);
		} else if (is_new_job) {
			variables_unset(variables, counts[i].name);
		}
	}
}

void variables_describe_tasks(struct strings *variables, const Yh__Demand *demand,
			      const struct runs *tasks, bool is_new_job)
{
	variables_set_number(variables, "SLURM_NNODES", runs_length(tasks));
	variables_set_runs(variables, "SLURM_TASKS_PER_NODE", tasks);
	variables_set_number(variables, "SLURM_NTASKS", runs_sum(tasks));
	variables_set_number(variables, "SLURM_NPROCS", runs_sum(tasks));
	if (demand->has_tasks_per_node || is_new_job)
		variables_set_if(variables, "SLURM_NTASKS_PER_NODE", demand->has_tasks_per_node,
				 demand->tasks_per_node);
	describe_resources(variables, demand, is_new_job);
	if (demand->overcommit)
		variables_set(variables, "SLURM_OVERCOMMIT", "1");
}

void variables_keep_sizes(struct strings *variables)
{
	static const char *const names[] = {"SLURM_NNODES", "SLURM_TASKS_PER_NODE", "SLURM_NTASKS",
					    "SLURM_NPROCS"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (getenv(names[i]))
			variables_set(variables, names[i], getenv(names[i]));
}

void variables_describe_allocation(struct strings *variables, const Yh__Demand *demand,
				   const Yh__Granted__Job *job)
{
	struct runs tasks = runs_borrow(job->tasks_per_node, job->n_tasks_per_node);

	variables_describe_tasks(variables, demand, &tasks, true);
	if (!demand->has_tasks && !demand->has_tasks_per_node) {
		variables_unset(variables, "SLURM_NTASKS");
		variables_unset(variables, "SLURM_NPROCS");
	}
	variables_set_if(variables, "SLURM_CPUS_PER_TASK", demand->has_cpus_per_task,
			 demand->cpus_per_task);
}
