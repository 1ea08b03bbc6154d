/* A distribution in constant memory, to which adding costs a few instructions. */
#pragma once

#include "base/util.h"

/* Each power of two is cut into so many buckets. */
enum { HISTOGRAM_STEP_BITS = 3, HISTOGRAM_STEPS = 1 << HISTOGRAM_STEP_BITS };

/* Zeroed, it is empty. */
struct histogram {
	uint64_t count, total, most;
	uint64_t buckets[(64 - HISTOGRAM_STEP_BITS + 1) * HISTOGRAM_STEPS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
/* A value that so many percent do not exceed, at most an eighth above the least such; or 0. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
