/* A task's variables, and the search for its program. yhrun has set those of the whole step. */
#include "node/supervisor/environment.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

enum { TASK_VARIABLES = 5, TASK_VARIABLE_SIZE = 32 };

/* Owned strings, followed by NULL. */
struct strings {
	char **items;
	size_t count, capacity;
};

struct environment {
	const struct step *step;
	struct strings node_variables, programs;
	char **arguments;
};

static void add(struct strings *strings, char *owned)
{
	RESERVE(strings->items, strings->capacity, strings->count + 2);
	strings->items[strings->count++] = owned;
	strings->items[strings->count] = NULL;
}

static void release(struct strings *strings)
{
	while (strings->count)
		free(strings->items[--strings->count]);
	free(strings->items);
}

static const char *find_value(const Yh__Launch *launch, const char *name_and_sign)
{
	size_t length = strlen(name_and_sign);

	for (size_t i = 0; i < launch->n_environment; i++) {
		if (!strncmp(launch->environment[i], name_and_sign, length))
			return launch->environment[i] + length;
	}
	return NULL;
}

static void add_node_variables(struct strings *variables, const struct step *step)
{
	struct buffer ranks = {0};

	for (uint32_t task = 0; task < step->task_count; task++)
		buffer_printf(&ranks, "%s%u", task ? "," : "SLURM_GTIDS=", step_rank(step, task));
	add(variables, buffer_take_text(&ranks));
	add(variables, xasprintf("SLURM_NODEID=%u", step->node));
	add(variables, xasprintf("SLURMD_NODENAME=%s", step->node_name));
	add(variables, xasprintf("SLURM_CPUS_ON_NODE=%u", step->cpus));
	add(variables, xasprintf("HOSTNAME=%s", step->node_name));
}

static void add_programs(struct strings *programs, const Yh__Launch *launch)
{
	const char *name = launch->arguments[0], *path = find_value(launch, "PATH=");

	for (path = path ? path : DEFAULT_PATH; *name && !strchr(name, '/') && *path;) {
		size_t length = strcspn(path, ":");

		add(programs, xasprintf("%.*s%s%s", (int)length, path, length ? "/" : "", name));
		path += length + (path[length] == ':');
	}
	add(programs, xstrdup(name));
}

struct environment *environment_create(const struct step *step)
{
	struct environment *environment = NEW(struct environment);
	const Yh__Launch *launch = step->launch;

	environment->step = step;
	environment->arguments = xcalloc(launch->n_arguments + 1, sizeof(char *));
	memcpy(environment->arguments, launch->arguments, launch->n_arguments * sizeof(char *));
	add_node_variables(&environment->node_variables, step);
	add_programs(&environment->programs, launch);
	return environment;
}

void environment_destroy(struct environment *environment)
{
	if (!environment)
		return;
	release(&environment->node_variables);
	release(&environment->programs);
	free(environment->arguments);
	free(environment);
}

char *const *environment_programs(const struct environment *environment)
{
	return environment->programs.items;
}

char *const *environment_arguments(const struct environment *environment)
{
	return environment->arguments;
}

char **environment_for_task(const struct environment *environment, uint32_t task, int pmi_fd,
			    char **pid_text)
{
	const Yh__Launch *launch = environment->step->launch;
	const struct strings *node = &environment->node_variables;
	size_t count = launch->n_environment + node->count + TASK_VARIABLES;
	char **variables =
		xmalloc((count + 1) * sizeof(char *) + (size_t)TASK_VARIABLES * TASK_VARIABLE_SIZE);
	char(*own)[TASK_VARIABLE_SIZE] = (void *)(variables + count + 1);
	uint32_t rank = step_rank(environment->step, task);
	char **next = variables;

	snprintf(own[0], TASK_VARIABLE_SIZE, "SLURM_PROCID=%u", rank);
	snprintf(own[1], TASK_VARIABLE_SIZE, "SLURM_LOCALID=%u", task);
	snprintf(own[2], TASK_VARIABLE_SIZE, "PMI_RANK=%u", rank);
	snprintf(own[3], TASK_VARIABLE_SIZE, "PMI_FD=%d", pmi_fd);
	*pid_text = stpcpy(own[4], "SLURM_TASK_PID=");
	for (size_t i = 0; i < launch->n_environment; i++)
		*next++ = launch->environment[i];
	for (size_t i = 0; i < node->count; i++)
		*next++ = node->items[i];
	for (size_t i = 0; i < TASK_VARIABLES; i++)
		*next++ = own[i];
	*next = NULL;
	return variables;
}
