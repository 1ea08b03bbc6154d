/* Finds a job's entries in an array without reading the rest. Zeroed, it has none. */
#pragma once

#include "base/util.h"

/* Entries are numbered from 1, so that 0 ends a chain. Each holds the number of the one before. */
struct chains {
	uint32_t last[1024];
};

static inline uint32_t chains_last(const struct chains *chains, uint32_t job)
{
	return chains->last[job % ARRAY_SIZE(chains->last)];
}

/* Returns what the entry is to hold. */
static inline uint32_t chains_add(struct chains *chains, uint32_t job, size_t number)
{
	uint32_t before = chains_last(chains, job);

	chains->last[job % ARRAY_SIZE(chains->last)] = number;
	return before;
}
