/* Deals a step's CPUs out to its tasks, one task at a time. */
#pragma once

#include "node/binding/scene.h"

/* The CPUs that tasks may be bound to, in the hardware's order. */
struct cpu_pool {
	const Yh__Hardware__Cpu **cpus;
	uint32_t count;
};

uint32_t cpu_pool_count_units(const struct cpu_pool *pool, binding_kind unit);

/* Gives each task its count of CPUs, and then the rest of each `unit` that it has a part of. */
void dealer_deal(const struct binding_scene *scene, const struct cpu_pool *pool, binding_kind unit,
		 struct task_binding *tasks);
