/* Telling the nodes that are slow from those that were unlucky, over many timed pings. */
#pragma once

#include "base/util.h"

/* One node's record. Zeroed, it was never late. */
struct lateness {
	uint32_t pings;
	int64_t total; /* of those pings' delays */
};

/* The middle one of a ping's delays, of which there is at least one. */
int64_t lateness_usual(const int64_t *delays, size_t count);
/* Counts the node's delay if it is far above the usual one. */
void lateness_note(struct lateness *lateness, int64_t delay, int64_t usual);
bool lateness_is_habit(const struct lateness *lateness, uint32_t pings);
