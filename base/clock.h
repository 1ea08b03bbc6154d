/* Time inside the programs is a signed count of microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)

static inline int64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

/* For measuring and for deadlines. */
static inline int64_t clock_monotonic(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* Since 1970: for what is stored, shown or compared between hosts. */
static inline int64_t clock_wall(void)
{
	return clock_read(CLOCK_REALTIME);
}
