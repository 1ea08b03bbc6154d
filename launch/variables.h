/* The environment of what runs in a job: the command's own, and the SLURM_ variables. */
#pragma once

#include "launch/lease.h"

struct variables {
	char **items; /* "NAME=value", followed by NULL */
	size_t count, capacity;
};

/* For yhalloc's command. */
void variables_for_job(struct variables *variables, const struct launch_options *options,
		       const struct place *place, const Yh__Granted__Job *job);
/* For a step's tasks, less those that their supervisors add. */
void variables_for_step(struct variables *variables, const struct launch_options *options,
			const struct place *place, const Yh__Granted *granted,
			const struct lease *lease);
void variables_release(struct variables *variables);
