/* A node is slow if it lags far behind the others in most pings. */
#include "ctl/tuning/lateness.h"

#include "base/clock.h"
#include "ctl/tuning/curve.h"

enum { LATE_FACTOR = 4, LEAST_LATE_PINGS = 3 };
/* A node that is busy with a job may keep its daemon waiting for a time slice or two. */
#define ALLOWANCE (10 * MILLISECOND)

int64_t lateness_usual(const int64_t *delays, size_t count)
{
	AUTO_FREE int64_t *sorted = xmemdup(delays, count * sizeof(*delays));

	return quartiles_of(sorted, count).median;
}

void lateness_note(struct lateness *lateness, int64_t delay, int64_t usual)
{
	if (delay <= LATE_FACTOR * usual + ALLOWANCE)
		return;
	lateness->pings++;
	lateness->total += delay;
}

bool lateness_is_habit(const struct lateness *lateness, uint32_t pings)
{
	return lateness->pings >= LEAST_LATE_PINGS && lateness->pings > pings / 2;
}
