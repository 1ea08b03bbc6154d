/* One look at what a step has used on this node. */
#pragma once

#include "ebpf/probes.h"
#include "node/usage/roll.h"

struct sample_subject {
	uint32_t step;
	const char *roll;
	pid_t supervisor;	     /* or 0 if it is dead */
	const char *cgroup;	     /* the step's, or NULL */
	const char *memory_group;    /* on either tree, or NULL */
	const struct probes *probes; /* or NULL */
	uint64_t cgroup_id;	     /* of its tasks, for those */
};

/* For message_free; or NULL if no task has started. It notes new peaks in the roll. */
Yh__Usage *sample_take(const struct sample_subject *subject);
