/* Draws the fan-out's time against its width, a bar to a line. */
#include "cli/diag/times.h"

#include "base/clock.h"
#include "base/util.h"
#include "cli/table/json.h"

enum { BAR_COLUMNS = 30, MOST_SLOW_LINES = 20 };

static double milliseconds(int64_t time)
{
	return (double)time / MILLISECOND;
}

/* Returns the columns that it takes. */
static int draw_bar(int64_t time, int64_t longest)
{
	static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
	int eighths = MAX((int)(time * BAR_COLUMNS * 8 / longest), 1);

	for (int i = 0; i < eighths / 8; i++)
		fputs("█", stdout);
	fputs(parts[eighths % 8], stdout);
	return howmany(eighths, 8);
}

static const char *remark_on(const Yh__FanoutTimes *times, uint32_t width)
{
	if (width == times->tree_width)
		return "current";
	return width == times->recommended_width ? "recommended" : NULL;
}

static void draw_curve(const Yh__FanoutTimes *times)
{
	int64_t longest = 1;

	for (size_t i = 0; i < times->n_points; i++)
		longest = MAX(longest, times->points[i]->median);
	printf("WIDTH DEPTH   MEDIAN     QUARTILES\n");
	for (size_t i = 0; i < times->n_points; i++) {
		const Yh__FanoutTimes__Point *point = times->points[i];
		const char *remark = remark_on(times, point->width);
		AUTO_FREE char *quartiles =
			xasprintf("%.2f-%.2f", milliseconds(point->low), milliseconds(point->high));

		printf("%5u %5u %8.2f %13s  ", point->width, point->depth,
		       milliseconds(point->median), quartiles);
		int columns = draw_bar(point->median, longest);

		if (remark)
			printf("%*s %s", BAR_COLUMNS - columns, "", remark);
		putchar('\n');
	}
}

static int slowest_first(const void *left, const void *right)
{
	const Yh__FanoutTimes__Slow *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->delay < b->delay) - (a->delay > b->delay);
}

static void name_slow_nodes(const Yh__FanoutTimes *times)
{
	AUTO_FREE Yh__FanoutTimes__Slow **slow =
		xmemdup(times->slow, times->n_slow * sizeof(void *));

	qsort(slow, times->n_slow, sizeof(void *), slowest_first);
	printf("Slow nodes, where most answer in %.2f ms. For now they relay for no other:\n",
	       milliseconds(times->usual_delay));
	for (size_t i = 0; i < MIN(times->n_slow, (size_t)MOST_SLOW_LINES); i++)
		printf("  %s took %.0f ms in %u of %zu pings\n", slow[i]->node,
		       milliseconds(slow[i]->delay), slow[i]->pings,
		       times->n_points * times->rounds);
	if (times->n_slow > MOST_SLOW_LINES)
		printf("  and %zu more, which --json lists\n", times->n_slow - MOST_SLOW_LINES);
}

static double median_at(const Yh__FanoutTimes *times, uint32_t width)
{
	for (size_t i = 0; i < times->n_points; i++)
		if (times->points[i]->width == width)
			return milliseconds(times->points[i]->median);
	return 0;
}

static void advise(const Yh__FanoutTimes *times)
{
	uint32_t current = times->tree_width, better = times->recommended_width;

	if (times->n_points == 1 && times->node_count <= 2)
		printf("Keep TreeWidth=%u: with so few nodes the width hardly matters.\n", current);
	else if (!times->has_recommended_width)
		printf("These are too few rounds to recommend a width.\n");
	else if (better == current)
		printf("Keep TreeWidth=%u: no other width was clearly faster.\n", current);
	else
		printf("Recommended: TreeWidth=%u, which took %.2f ms against %.2f ms at %u.\n"
		       "Set it in slurm.conf, and run 'yhcontrol reconfigure'.\n",
		       better, median_at(times, better), median_at(times, current), current);
}

void times_draw(const Yh__FanoutTimes *times)
{
	printf("Milliseconds to reach %u node%s and hear back, over %u round%s:\n\n",
	       times->node_count, plural(times->node_count), times->rounds, plural(times->rounds));
	draw_curve(times);
	putchar('\n');
	if (times->n_slow)
		name_slow_nodes(times);
	if (*times->silent)
		printf("Silent nodes, which were left out: %s\n", times->silent);
	if (!times->n_slow && !*times->silent)
		printf("No node was found slow or silent.\n");
	advise(times);
}

static json_t *list_points(const Yh__FanoutTimes *times)
{
	json_t *list = json_array();

	for (size_t i = 0; i < times->n_points; i++) {
		const Yh__FanoutTimes__Point *point = times->points[i];

		json_array_append_new(list, json_pack("{si si sI sI sI}", "width", point->width,
						      "depth", point->depth, "median_us",
						      (json_int_t)point->median, "low_us",
						      (json_int_t)point->low, "high_us",
						      (json_int_t)point->high));
	}
	return list;
}

static json_t *list_slow_nodes(const Yh__FanoutTimes *times)
{
	json_t *list = json_array();

	for (size_t i = 0; i < times->n_slow; i++) {
		const Yh__FanoutTimes__Slow *slow = times->slow[i];

		json_array_append_new(
			list, json_pack("{so sI si}", "node", json_from_text(slow->node),
					"delay_us", (json_int_t)slow->delay, "pings", slow->pings));
	}
	return list;
}

void times_print_json(const Yh__FanoutTimes *times)
{
	json_t *report = json_object();

	json_object_set_new(report, "node_count", json_integer(times->node_count));
	json_object_set_new(report, "rounds", json_integer(times->rounds));
	json_object_set_new(report, "tree_width", json_integer(times->tree_width));
	json_object_set_new(report, "recommended_width",
			    times->has_recommended_width ? json_integer(times->recommended_width)
							 : json_null());
	json_object_set_new(report, "widths", list_points(times));
	json_object_set_new(report, "usual_delay_us", json_integer(times->usual_delay));
	json_object_set_new(report, "slow", list_slow_nodes(times));
	json_object_set_new(report, "silent", json_from_text(times->silent));
	json_print(report);
}
