/*
 * A started job that goes on with fewer nodes. Its claim keeps their shares, which are released as
 * if it had ended; so the places of the others stay what they were.
 */
#pragma once

#include "ctl/core/core.h"

/* It must keep a node, and that of its script. `why` is as in job_end, for the steps on `nodes`. */
void job_surrender(struct core *core, struct job *job, const struct bitmap *nodes, const char *why);
/* For a job that has been read from its record: asks again for the releases that are not done. */
void job_resurrender(struct core *core, struct job *job);
