/* Chooses each task's GPUs. */
#pragma once

#include "node/binding/scene.h"

/* One of a step's. */
struct gpu {
	uint32_t index;	      /* among the node's */
	uint32_t ordinal;     /* as CUDA and its kin count it within the task */
	struct rangeset near; /* CPUs, by the kernel's numbers */
	uint32_t tasks;
};

struct gpus {
	struct gpu *each;
	uint32_t count;
	struct rangeset of_job; /* their indexes, which the share lends */
	bool on_node;		/* whether it has any, even if the step has none */
};

void gpus_find(const struct binding_scene *scene, struct gpus *gpus);
void gpus_release(struct gpus *gpus);
/* Once the tasks have their CPUs. */
int gpus_bind(const struct binding_scene *scene, struct gpus *gpus, struct task_binding *tasks,
	      struct error *error);
