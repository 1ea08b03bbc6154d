/* Each occurrence is worked out from the first, so a change of the clocks shifts no later one. */
#include "ctl/sched/calendar.h"

#include "base/clock.h"

#define DAY (24 * 3600 * SECOND)

static int64_t days_later(int64_t moment, int64_t days)
{
	time_t seconds = moment / SECOND;
	struct tm date;

	if (!days || !localtime_r(&seconds, &date))
		return moment;
	date.tm_mday += (int)days;
	date.tm_isdst = -1;
	return mktime(&date) * SECOND + moment % SECOND;
}

/* One whose start the clocks skip would otherwise be empty. */
static struct interval occurrence(const struct recurrence *recurrence, int64_t number)
{
	struct interval first = recurrence->first;
	int64_t from = days_later(first.from, number * recurrence->days);
	int64_t until = days_later(first.until, number * recurrence->days);

	return (struct interval){from, until > from ? until : from + (first.until - first.from)};
}

struct interval recurrence_after(const struct recurrence *recurrence, int64_t moment)
{
	struct interval found = recurrence->first;

	if (found.until > moment)
		return found;
	if (!recurrence->days)
		return (struct interval){NEVER, NEVER};
	for (int64_t number = (moment - found.until) / (recurrence->days * DAY);
	     found.until <= moment; number++)
		found = occurrence(recurrence, number);
	return found;
}

bool recurrences_overlap(const struct recurrence *a, const struct recurrence *b)
{
	/* Once both have begun, they repeat themselves within a week. */
	int64_t moment = MAX(a->first.from, b->first.from), last = moment + 8 * DAY;

	while (moment < last) {
		struct interval one = recurrence_after(a, moment),
				other = recurrence_after(b, moment);

		if (intervals_overlap(one, other))
			return true;
		moment = MIN(one.until, other.until);
	}
	return false;
}
