/* spank_get_item. */
#include <stdarg.h>
#include <stdlib.h>

#include "spank/private.h"
#include "wire/variables.h"

/* Stores into the next argument, which points to a `type`. */
#define GIVE(type, value) (*va_arg(*arguments, typeof(type) *) = (type)(value), ESPANK_SUCCESS)

static spank_err_t get_of_task(spank_t spank, spank_item_t item, va_list *arguments)
{
	const struct plugin_task *task = spank->task;

	if (!task || (item == S_TASK_EXIT_STATUS && spank->hook != PLUGIN_TASK_EXIT))
		return ESPANK_NOT_TASK;
	if (item == S_TASK_GLOBAL_ID)
		return GIVE(uint32_t, spank->plugins->job.ranks[task->index]);
	return GIVE(int, item == S_TASK_ID    ? (int)task->index
			 : item == S_TASK_PID ? task->pid
					      : task->wait_status);
}

static spank_err_t translate(const struct plugins *plugins, spank_item_t item, va_list *arguments)
{
	const struct plugin_job *job = &plugins->job;
	const pid_t *pids = plugins->inner->pids;
	bool by_pid = item == S_JOB_PID_TO_GLOBAL_ID || item == S_JOB_PID_TO_LOCAL_ID;
	bool to_rank = item == S_JOB_PID_TO_GLOBAL_ID || item == S_JOB_LOCAL_TO_GLOBAL_ID;
	uint32_t key = va_arg(*arguments, uint32_t);

	if (by_pid && !pids)
		return ESPANK_NOT_EXECD;
	for (uint32_t i = 0; i < job->task_count; i++)
		if (key == (by_pid ? (uint32_t)pids[i] : to_rank ? i : job->ranks[i]))
			return GIVE(uint32_t, to_rank ? job->ranks[i] : i);
	return ESPANK_NOEXIST;
}

static uint32_t read_variable(const struct plugins *plugins, const char *name, uint32_t otherwise)
{
	const char *value = plugins_find_variable(plugins->environment.items, name);

	return value ? strtoul(value, NULL, 10) : otherwise;
}

static spank_err_t get_of_node(spank_t spank, spank_item_t item, va_list *arguments)
{
	const struct plugins *plugins = spank->plugins;
	const struct plugin_job *job = &plugins->job;

	switch (item) {
	case S_JOB_NODEID:
		return GIVE(uint32_t, job->node);
	case S_JOB_LOCAL_TASK_COUNT:
		return GIVE(uint32_t, job->task_count);
	case S_JOB_NCPUS:
		return GIVE(uint16_t, job->cpus);
	case S_STEP_CPUS_PER_TASK:
		return GIVE(uint32_t, job->cpus_per_task);
	case S_JOB_ENV:
		return GIVE(char **, plugins->environment.items);
	case S_SLURM_RESTART_COUNT:
		return GIVE(uint32_t, read_variable(plugins, "SLURM_RESTART_COUNT", 0));
	case S_JOB_ARRAY_ID:
		return GIVE(uint32_t, read_variable(plugins, "SLURM_ARRAY_JOB_ID", 0));
	case S_JOB_ARRAY_TASK_ID:
		return GIVE(uint32_t,
			    read_variable(plugins, "SLURM_ARRAY_TASK_ID", UINT32_MAX - 1));
	case S_TASK_ID ... S_TASK_PID:
		return get_of_task(spank, item, arguments);
	case S_JOB_PID_TO_GLOBAL_ID ... S_JOB_GLOBAL_TO_LOCAL_ID:
		return translate(plugins, item, arguments);
	default:
		return ESPANK_NOT_AVAIL;
	}
}

static spank_err_t get(spank_t spank, spank_item_t item, va_list *arguments)
{
	static const char *const versions[] = {SLURM_VERSION, SLURM_VERSION_MAJOR,
					       SLURM_VERSION_MINOR, SLURM_VERSION_MICRO};
	const struct plugin_job *job = &spank->plugins->job;

	switch (item) {
	case S_JOB_UID:
		return GIVE(uid_t, job->uid);
	case S_JOB_GID:
		return GIVE(gid_t, job->gid);
	case S_SLURM_VERSION ... S_SLURM_VERSION_MICRO:
		return GIVE(const char *, versions[item - S_SLURM_VERSION]);
	case S_JOB_ID:
		return job->id ? GIVE(uint32_t, job->id) : ESPANK_NOT_AVAIL;
	case S_JOB_STEPID:
		return job->id ? GIVE(uint32_t, job->step) : ESPANK_NOT_AVAIL;
	case S_JOB_NNODES:
		return job->id ? GIVE(uint32_t, job->node_count) : ESPANK_NOT_AVAIL;
	case S_JOB_TOTAL_TASK_COUNT:
		return job->id ? GIVE(uint32_t, job->total_task_count) : ESPANK_NOT_AVAIL;
	case S_JOB_SUPPLEMENTARY_GIDS:
		return job->id ? GIVE(const gid_t *, job->groups) ?: GIVE(int, job->group_count)
			       : ESPANK_NOT_AVAIL;
	case S_JOB_ARGV:
		return job->arguments ? GIVE(int, job->argument_count)
						?: GIVE(char *const *, job->arguments)
				      : ESPANK_NOT_AVAIL;
	default:
		if (item > S_JOB_ARRAY_TASK_ID)
			return ESPANK_BAD_ARG;
		if (spank->plugins->context != S_CTX_REMOTE)
			return ESPANK_NOT_REMOTE;
		return job->ranks ? get_of_node(spank, item, arguments) : ESPANK_NOT_AVAIL;
	}
}

spank_err_t spank_get_item(spank_t spank, spank_item_t item, ...)
{
	va_list arguments;

	va_start(arguments, item);
	spank_err_t code = spank ? get(spank, item, &arguments) : ESPANK_BAD_ARG;

	va_end(arguments);
	return code;
}
