/* How a step's tasks are to use sockets and cores, once it has inherited from its job. */
#pragma once

#include "base/util.h"
#include "wire/proto/control.pb-c.h"

/* 0 is what neither asked for. */
struct step_shape {
	uint32_t threads_per_core, tasks_per_socket, tasks_per_core;
};

/* A step that gives either limit on tasks has said how it wants them placed. */
static inline struct step_shape step_shape_inherit(const Yh__Demand *step,
						   const Yh__Granted__Job *job)
{
	bool has_own = step->tasks_per_socket || step->tasks_per_core;

	return (struct step_shape){
		.threads_per_core = step->threads_per_core ?: job->threads_per_core,
		.tasks_per_socket = has_own ? step->tasks_per_socket : job->tasks_per_socket,
		.tasks_per_core = has_own ? step->tasks_per_core : job->tasks_per_core,
	};
}
