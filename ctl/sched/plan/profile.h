/* How many of something are free, as a function of time. Zeroed, none ever are. */
#pragma once

#include "ctl/sched/calendar.h"

struct profile {
	struct profile_step {
		int64_t from, count;
	} * steps;
	size_t count, capacity;
};

void profile_release(struct profile *profile);

/* `count` may be negative. */
void profile_add(struct profile *profile, struct interval during, int64_t count);
/* The first moment, from `earliest` on, after which `count` are free for `length`; or NEVER. */
int64_t profile_find(const struct profile *profile, int64_t earliest, int64_t length,
		     int64_t count);
