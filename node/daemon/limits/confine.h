/* Putting limits on a step's cgroup and on its job's, which are root's. Doing only. */
#pragma once

#include "base/error.h"
#include "base/text/strings.h"
#include "conf/cgroup.h"
#include "node/daemon/limits/devices.h"
#include "node/daemon/limits/hierarchy.h"

/* The two groups, by their numbers: NODE/JOB/STEP. */
struct groups {
	uint32_t job, step;
};

struct confinement {
	struct memory_limit job_memory, step_memory;
	uint32_t swappiness;	    /* or UINT32_MAX */
	char *job_cpus, *step_cpus; /* as the kernel lists them, or NULL for all */
	struct denied_device *denied;
	size_t denied_count;
};

static inline void confinement_release(struct confinement *confinement)
{
	free(confinement->job_cpus);
	free(confinement->step_cpus);
	free(confinement->denied);
}
#define AUTO_CONFINEMENT __attribute__((cleanup(confinement_release)))

static inline bool confinement_limits_memory(const struct confinement *confinement)
{
	return confinement->job_memory.memory != UINT64_MAX ||
	       confinement->step_memory.memory != UINT64_MAX;
}

/* Skips what has no hierarchy. Adds the v1 groups that the supervisor has yet to join. */
int confine(const struct hierarchies *hierarchies, struct groups groups,
	    const struct confinement *confinement, struct strings *to_join, struct error *error);

/* The step's group in a hierarchy, for the caller to free. */
char *confine_path(const struct hierarchy *hierarchy, struct groups groups);
/* These two remove what `confine` has made on v1, once it is empty. */
void confine_remove_step(const struct hierarchies *hierarchies, struct groups groups);
void confine_remove_job(const struct hierarchies *hierarchies, uint32_t job_group);
