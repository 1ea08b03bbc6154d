/* Chooses widths to measure, and recommends one without chasing noise. */
#include "ctl/tuning/curve.h"

#include "base/clock.h"

enum { WIDEST_BY_DEFAULT = 256, LEAST_GAIN_PERCENT = 10 };
#define LEAST_GAIN MILLISECOND

static int ascending(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

struct quartiles quartiles_of(int64_t *samples, size_t count)
{
	size_t last = count - 1;

	qsort(samples, count, sizeof(*samples), ascending);
	return (struct quartiles){samples[last / 4], samples[last / 2], samples[last - last / 4]};
}

void curve_choose_widths(uint32_t node_count, uint32_t current, struct rangeset *widths)
{
	for (uint32_t width = 2; width < node_count && width <= WIDEST_BY_DEFAULT; width *= 2)
		rangeset_add(widths, width);
	/* From the count of nodes on, every width gives the same flat tree. */
	if (current < node_count && node_count <= WIDEST_BY_DEFAULT)
		rangeset_add(widths, node_count);
}

static bool is_worth_having(int64_t time, int64_t instead_of)
{
	int64_t gain = instead_of - time;

	return gain >= LEAST_GAIN && gain * 100 >= instead_of * LEAST_GAIN_PERCENT;
}

/* By more than the scatter of either, and by enough to be worth a change. */
static bool is_clearly_faster(struct quartiles a, struct quartiles b)
{
	return a.high < b.low && is_worth_having(a.median, b.median);
}

/* Of near equals it takes the narrowest, which asks the least of yhrun and of each relay. */
uint32_t curve_recommend(const struct curve_point *points, size_t count, uint32_t current)
{
	const struct curve_point *own = points;
	int64_t best = INT64_MAX;

	while (own->width != current)
		own++;
	for (size_t i = 0; i < count; i++)
		if (is_clearly_faster(points[i].time, own->time))
			best = MIN(best, points[i].time.median);
	for (size_t i = 0; i < count; i++)
		if (is_clearly_faster(points[i].time, own->time) &&
		    !is_worth_having(best, points[i].time.median))
			return points[i].width;
	return current;
}
