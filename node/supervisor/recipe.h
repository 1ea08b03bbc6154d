/* How each task is started: its program, arguments, variables, directory, limits and binding. */
#pragma once

#include "base/text/strings.h"
#include "node/spawn.h"
#include "node/supervisor/step.h"

/* A task's ends of its pipes and of its PMI socket. */
struct task_fds {
	int stdio[3], pmi;
	bool is_terminal;
};

/* What a node's tasks have in common. */
struct recipes;

struct recipes *recipes_create(const struct step *step);
/* Fails if the tasks cannot be bound as they ask, or a plugin objects. None may then be started. */
int recipes_check(const struct recipes *recipes, struct error *error);
void recipes_destroy(struct recipes *recipes);

/* For one process. It owns all that `spawn` points to. */
struct recipe {
	struct strings arguments, programs;
	char **variables;
	struct strings gpu_variables;
	char *greeting;
	const struct step *step; /* these two are for its plugins */
	uint32_t task;
	struct spawn spawn;
};

/* The caller has yet to set spawn.cgroup. */
struct recipe *recipe_for_task(const struct recipes *recipes, uint32_t task,
			       const struct task_fds *fds);
/* NULL if the step has no epilog. */
struct recipe *recipe_for_epilog(const struct recipes *recipes, uint32_t task);
void recipe_destroy(struct recipe *recipe);
