/* The loop's timers, soonest first. Private to this folder. Zeroed, there are none. */
#pragma once

#include "base/io/loop.h"

struct timers {
	struct loop_timer **heap; /* from 1, so that a place of 0 means "not here" */
	size_t count, capacity;
};

void timers_release(struct timers *timers);
void timers_add(struct timers *timers, struct loop_timer *timer);
void timers_remove(struct timers *timers, struct loop_timer *timer);
/* NULL if there is none. */
struct loop_timer *timers_first(const struct timers *timers);
