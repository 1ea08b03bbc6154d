/* cgroup.conf: which of a job's resources the kernel holds it to. */
#pragma once

#include "base/util.h"

struct conf;
struct report;

/* Percentages are in hundredths. */
struct conf_cgroup {
	bool constrains_cores, constrains_devices, constrains_memory, constrains_swap;
	uint32_t allowed_memory, allowed_swap; /* of what the job has */
	uint32_t most_memory, most_swap;       /* of what the node has */
	uint32_t least_memory;		       /* MB */
	uint32_t swappiness;		       /* or UINT32_MAX for the system's */
};

/* Reads the file beside slurm.conf. Without one, memory, swap and devices are constrained. */
void conf_cgroup_load(struct conf *conf, struct report *report);

/* Bytes, or UINT64_MAX for no limit. */
struct memory_limit {
	uint64_t memory, swap;
};

/* For a job or step that has so many MB of a node's `total`, or 0 if it has not asked. */
struct memory_limit conf_cgroup_memory(const struct conf_cgroup *cgroup, uint32_t allocated,
				       uint32_t total);
