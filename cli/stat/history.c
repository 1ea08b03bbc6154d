/* Turns running totals into rates. */
#include "cli/stat/history.h"

#include <string.h>

#include "base/clock.h"

void history_release(struct history *history)
{
	for (size_t i = 0; i < history->count; i++) {
		free(history->nodes[i].name);
		message_free(history->nodes[i].latest);
	}
	free(history->nodes);
	message_free(history->sum);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(((const struct node_history *)a)->name,
			  ((const struct node_history *)b)->name);
}

/* A total dips for one sample if a process was exiting just then. */
static double growth(const Yh__Usage *before, const Yh__Usage *after, Yh__Measure measure)
{
	uint64_t old = before->figures[measure]->total, fresh = after->figures[measure]->total;

	return fresh > old ? (double)(fresh - old) : 0;
}

static void add_points(struct node_history *node, const Yh__Usage *usage, double elapsed)
{
	double moved = growth(node->latest, usage, YH__MEASURE__MEASURE_READ) +
		       growth(node->latest, usage, YH__MEASURE__MEASURE_WRITTEN);
	const double newest[SERIES_COUNT] = {
		[SERIES_CPU] = growth(node->latest, usage, YH__MEASURE__MEASURE_CPU) / elapsed,
		[SERIES_MEMORY] = (double)usage->figures[YH__MEASURE__MEASURE_RSS]->total,
		[SERIES_IO] = moved * SECOND / elapsed,
	};

	for (size_t i = 0; i < SERIES_COUNT; i++) {
		memmove(node->points[i], node->points[i] + 1,
			(HISTORY_LENGTH - 1) * sizeof(double));
		node->points[i][HISTORY_LENGTH - 1] = newest[i];
	}
	node->length = MIN(node->length + 1, HISTORY_LENGTH);
}

/* The first `sorted` nodes are searched, and a new one goes at the end. */
static struct node_history *find_or_add(struct history *history, size_t sorted, char *name)
{
	const struct node_history key = {.name = name};
	struct node_history *node =
		sorted ? bsearch(&key, history->nodes, sorted, sizeof(key), compare_names) : NULL;

	if (node)
		return node;
	RESERVE(history->nodes, history->capacity, history->count + 1);
	history->nodes[history->count] = (struct node_history){.name = xstrdup(name)};
	return &history->nodes[history->count++];
}

void history_add(struct history *history, const struct stat_row *rows, size_t count, int64_t now)
{
	size_t sorted = history->count;

	for (size_t i = 0; i < count; i++) {
		const Yh__Usage *usage = rows[i].usage;
		struct node_history *node =
			find_or_add(history, sorted, usage->figures[0]->most->node ?: "");

		if (node->latest && now > node->sampled_at)
			add_points(node, usage, (double)(now - node->sampled_at));
		message_free(node->latest);
		node->latest = message_copy(usage);
		node->sampled_at = now;
	}
	if (history->count > sorted)
		qsort(history->nodes, history->count, sizeof(*history->nodes), compare_names);
	message_free(TAKE(history->sum));
	for (size_t i = 0; i < history->count; i++)
		usage_merge(&history->sum, history->nodes[i].latest);
}
