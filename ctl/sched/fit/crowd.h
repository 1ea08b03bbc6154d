/*
 * How many jobs are on each CPU of a node. There may be several where jobs share CPUs, or where a
 * suspended job has resumed. Zeroed, a crowd is empty.
 */
#pragma once

#include "base/set/rangeset.h"

/* sets[k] has the numbers that are counted more than k times. None is empty. */
struct layers {
	struct rangeset *sets;
	uint32_t count;
};

struct crowd {
	struct layers owners, sharers;
	struct layers closed; /* the sharers' layers, each with all that the owners have */
};

void crowd_release(struct crowd *crowd);

void crowd_join(struct crowd *crowd, const struct rangeset *cpus, bool shares);
/* With the arguments of an earlier crowd_join. */
void crowd_leave(struct crowd *crowd, const struct rangeset *cpus, bool shares);

/* The CPUs that a job cannot have if it will be one of at most `depth` on each. */
const struct rangeset *crowd_closed(const struct crowd *crowd, uint32_t depth);
