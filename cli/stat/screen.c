/* Draws the spread between ranks, the outliers, and a line of graphs for each node. */
#include "cli/stat/screen.h"

#include <stdio.h>

#include "base/clock.h"
#include "cli/job/id.h"

enum { AMOUNT_SIZE = 16, NAME_WIDTH = 12, AMOUNT_WIDTH = 8, SMALLEST_GRAPH = 4, LEVELS = 8 };
enum { MOST_OUTLIERS = 4 };
/* A task is an outlier at this many times the mean of the others, or at that share of it. */
#define OUTLYING 1.5

static const struct spread {
	const char *name;
	Yh__Measure measure;
	uint64_t notable; /* a smaller difference makes no outlier */
} spreads[] = {
	{"CPU time", YH__MEASURE__MEASURE_CPU, SECOND},
	{"memory", YH__MEASURE__MEASURE_RSS, 16 * MIB},
	{"peak memory", YH__MEASURE__MEASURE_PEAK_RSS, 16 * MIB},
	{"read", YH__MEASURE__MEASURE_READ, 16 * MIB},
	{"written", YH__MEASURE__MEASURE_WRITTEN, 16 * MIB},
};

static const char *format_bytes(double bytes, char text[AMOUNT_SIZE])
{
	const char *unit = "BKMGTPE";

	for (; bytes >= 1000 && unit[1]; unit++)
		bytes /= 1024;
	snprintf(text, AMOUNT_SIZE, "%.*f%c", *unit != 'B', bytes, *unit);
	return text;
}

static const char *format_amount(Yh__Measure measure, double value, char text[AMOUNT_SIZE])
{
	if (measure != YH__MEASURE__MEASURE_CPU)
		return format_bytes(value, text);
	snprintf(text, AMOUNT_SIZE, "%.1fs", value / SECOND);
	return text;
}

static void draw_extreme(struct buffer *frame, Yh__Measure measure,
			 const Yh__Usage__Extreme *extreme, int width)
{
	AUTO_FREE char *who = xasprintf("task %u on %s", extreme->task, extreme->node ?: "");
	char amount[AMOUNT_SIZE];

	buffer_printf(frame, " %*s %-*s", AMOUNT_WIDTH,
		      format_amount(measure, (double)extreme->value, amount), width, who);
}

static void draw_spreads(struct buffer *frame, const Yh__Usage *sum)
{
	enum { WHO_WIDTH = 20 };
	char amount[AMOUNT_SIZE];

	buffer_printf(frame, "\n%-*s %*s %*s %*s %*s\n", NAME_WIDTH, "PER TASK", AMOUNT_WIDTH,
		      "MEAN", AMOUNT_WIDTH, "LEAST", WHO_WIDTH, "", AMOUNT_WIDTH, "MOST");
	for (const struct spread *row = spreads; row < spreads + ARRAY_SIZE(spreads); row++) {
		const Yh__Usage__Figure *figure = sum->figures[row->measure];

		buffer_printf(
			frame, "%-*s %*s", NAME_WIDTH, row->name, AMOUNT_WIDTH,
			format_amount(row->measure, (double)figure->total / sum->tasks, amount));
		draw_extreme(frame, row->measure, figure->least, WHO_WIDTH);
		draw_extreme(frame, row->measure, figure->most, 0);
		buffer_append_text(frame, "\n");
	}
}

/* Returns whether it is one. */
static bool draw_outlier(struct buffer *frame, const Yh__Usage *sum, const struct spread *row,
			 const Yh__Usage__Extreme *extreme)
{
	double own = (double)extreme->value;
	double others = ((double)sum->figures[row->measure]->total - own) / (sum->tasks - 1);
	double low = MIN(own, others), high = MAX(own, others);
	char amounts[2][AMOUNT_SIZE];

	if (row->measure == YH__MEASURE__MEASURE_RSS && sum->running_tasks < sum->tasks)
		return false; /* those that have exited have none */
	if (high < low * OUTLYING || high - low < (double)row->notable)
		return false;
	buffer_printf(frame, "Outlier: task %u on %s: %s %s, against %s for the others\n",
		      extreme->task, extreme->node ?: "", row->name,
		      format_amount(row->measure, own, amounts[0]),
		      format_amount(row->measure, others, amounts[1]));
	return true;
}

/* Only the extreme that is further from the mean: one high task makes all the others look low. */
static void draw_outliers(struct buffer *frame, const Yh__Usage *sum)
{
	uint32_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(spreads) && sum->tasks > 1 && count < MOST_OUTLIERS;
	     i++) {
		const Yh__Usage__Figure *figure = sum->figures[spreads[i].measure];
		bool is_high =
			sum->tasks == 2 || (figure->most->value + figure->least->value) / 2 >=
						   figure->total / sum->tasks;

		count += draw_outlier(frame, sum, &spreads[i],
				      is_high ? figure->most : figure->least);
	}
}

/* The top of each graph, which all nodes share so that they can be compared. */
static void find_scales(const struct history *history, double scales[SERIES_COUNT])
{
	for (size_t series = 0; series < SERIES_COUNT; series++) {
		scales[series] = series == SERIES_CPU ? 1 : MIB;
		for (size_t node = 0; node < history->count; node++) {
			for (size_t i = 0; i < HISTORY_LENGTH; i++)
				scales[series] =
					MAX(scales[series], history->nodes[node].points[series][i]);
		}
	}
}

static uint32_t graph_width(const struct screen *screen)
{
	uint32_t fixed = NAME_WIDTH + SERIES_COUNT * (AMOUNT_WIDTH + 2) + 1;
	uint32_t width = screen->columns > fixed ? (screen->columns - fixed) / SERIES_COUNT : 0;

	return MIN(MAX(width, SMALLEST_GRAPH), HISTORY_LENGTH);
}

static void draw_series(struct buffer *frame, const struct screen *screen,
			const struct node_history *node, enum series series, double scale)
{
	static const char *const bars[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const marks[LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
	char amount[AMOUNT_SIZE] = "-";

	if (node->length && series == SERIES_CPU)
		snprintf(amount, sizeof(amount), "%.0f%%", 100 * history_newest(node, series));
	else if (node->length)
		format_bytes(history_newest(node, series), amount);
	buffer_printf(frame, " %*s ", AMOUNT_WIDTH, amount);
	for (uint32_t age = graph_width(screen); age; age--) {
		double point = node->points[series][HISTORY_LENGTH - age];
		size_t level = MIN((size_t)(point / scale * LEVELS), LEVELS - 1);

		buffer_append_text(frame, age > node->length
						  ? " "
						  : (screen->has_unicode ? bars : marks)[level]);
	}
}

static int compare_cpu(const void *a, const void *b)
{
	double first = history_newest(*(const struct node_history *const *)a, SERIES_CPU);
	double second = history_newest(*(const struct node_history *const *)b, SERIES_CPU);

	return (first < second) - (first > second);
}

/* Where not all fit in `room` lines, those shown are the busiest and the idlest. */
static void draw_nodes(struct buffer *frame, const struct screen *screen,
		       const struct history *history, size_t room)
{
	AUTO_FREE const struct node_history **nodes = xcalloc(history->count, sizeof(void *));
	size_t hidden = history->count > room ? history->count - (room - 1) : 0;
	double scales[SERIES_COUNT];

	find_scales(history, scales);
	for (size_t i = 0; i < history->count; i++)
		nodes[i] = &history->nodes[i];
	if (hidden)
		qsort(nodes, history->count, sizeof(void *), compare_cpu);
	for (size_t i = 0; i < history->count; i++) {
		if (hidden && i == room / 2) {
			buffer_printf(frame, "(%zu nodes between the busiest and the idlest)\n",
				      hidden);
			i += hidden;
		}
		buffer_printf(frame, "%-*s", NAME_WIDTH, nodes[i]->name);
		for (enum series series = 0; series < SERIES_COUNT; series++)
			draw_series(frame, screen, nodes[i], series, scales[series]);
		buffer_append_text(frame, "\n");
	}
}

static size_t count_lines(const struct buffer *frame)
{
	size_t count = 0;

	for (size_t i = 0; i < buffer_size(frame); i++)
		count += buffer_data(frame)[i] == '\n';
	return count;
}

void screen_draw(const struct screen *screen, const struct history *history, struct buffer *frame)
{
	enum { LEAST_ROOM = 3 };
	const Yh__Usage *sum = history->sum;
	int gap = (int)graph_width(screen) + 2 + AMOUNT_WIDTH;

	buffer_printf(frame, "Step %u.%s: %u of %u tasks running on %u node%s (source: %s)\n",
		      screen->job, step_name(sum->step, (char[STEP_NAME_SIZE]){0}),
		      sum->running_tasks, sum->tasks, sum->nodes, plural(sum->nodes),
		      stat_source(sum));
	if (screen->lost)
		buffer_printf(frame, "No answer from %s\n", screen->lost);
	draw_spreads(frame, sum);
	draw_outliers(frame, sum);
	buffer_printf(frame, "\n%-*s %*s%*s%*s\n", NAME_WIDTH, "NODE", AMOUNT_WIDTH, "CPU", gap,
		      "MEMORY", gap, "I/O /s");
	size_t used = count_lines(frame) + 1; /* and the cursor's */

	draw_nodes(frame, screen, history, MAX(screen->rows, used + LEAST_ROOM) - used);
}
