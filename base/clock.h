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

/* The times of files are kept whole, as nanoseconds since 1970. */
static inline int64_t clock_nanoseconds(struct timespec moment)
{
	return (int64_t)((uint64_t)moment.tv_sec * 1000 * SECOND + moment.tv_nsec);
}

static inline struct timespec clock_timespec(int64_t nanoseconds)
{
	int64_t second = 1000 * SECOND, rest = nanoseconds % second;

	return (struct timespec){nanoseconds / second - (rest < 0), rest + (rest < 0 ? second : 0)};
}
