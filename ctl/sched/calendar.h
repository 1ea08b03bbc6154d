/* Whiles that come once, or again every so many days at the same local time. */
#pragma once

#include "base/util.h"

#define NEVER INT64_MAX

/* From the one moment up to the other, which may be NEVER. */
struct interval {
	int64_t from, until;
};

static inline bool intervals_overlap(struct interval a, struct interval b)
{
	return a.from < b.until && b.from < a.until;
}

struct recurrence {
	struct interval first;
	uint32_t days; /* or 0 if it comes once */
};

/* The first occurrence that ends after a moment. If there is none, it is from NEVER. */
struct interval recurrence_after(const struct recurrence *recurrence, int64_t moment);
/* Whether any two of their occurrences overlap. */
bool recurrences_overlap(const struct recurrence *a, const struct recurrence *b);
