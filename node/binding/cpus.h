/* Chooses each task's CPUs, and the NUMA nodes of its memory. */
#pragma once

#include "node/binding/scene.h"

/* Returns the kind of binding that was made, which is UNSET where tasks are at most confined. */
int cpus_bind(const struct binding_scene *given, struct task_binding *tasks, struct error *error);
/* Once they have their CPUs. */
int cpus_bind_memory(const struct binding_scene *scene, struct task_binding *tasks,
		     struct error *error);
