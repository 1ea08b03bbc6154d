/* The CPUs, memory and GPUs of a step's tasks on one node, and how the tasks are told of them. */
#pragma once

#include "base/text/strings.h"
#include "node/binding/gpus.h"

struct bindings {
	struct binding_scene scene;
	struct task_binding *tasks;
	binding_kind cpu_kind;
	struct gpus gpus;
};

/* `scene.wish` may be NULL, for the defaults. Release them even if this fails. */
int bindings_choose(struct bindings *bindings, const struct binding_scene *scene,
		    struct error *error);
void bindings_release(struct bindings *bindings);

void bindings_add_node_variables(const struct bindings *bindings, struct strings *variables);
/* Every task gets variables of the same names. */
void bindings_add_task_variables(const struct bindings *bindings, uint32_t task,
				 struct strings *variables);
/* What `verbose` has a task say on its stderr, for the caller to free; or NULL. */
char *bindings_report(const struct bindings *bindings, uint32_t task, const char *node,
		      uint32_t rank);
