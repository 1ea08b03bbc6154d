/* What --watch remembers of each node: its latest samples, as rates. */
#pragma once

#include "cli/stat/fields.h"

enum { HISTORY_LENGTH = 32 };
/* CPUs kept busy; bytes resident; bytes read and written each second. */
enum series { SERIES_CPU, SERIES_MEMORY, SERIES_IO, SERIES_COUNT };

struct node_history {
	char *name;
	Yh__Usage *latest;
	int64_t sampled_at;
	double points[SERIES_COUNT][HISTORY_LENGTH]; /* the newest last */
	uint32_t length;			     /* how many of those are known */
};

/* Zeroed, it is empty. */
struct history {
	struct node_history *nodes; /* in the order of their names */
	size_t count, capacity;
	Yh__Usage *sum; /* of the nodes' latest */
};

void history_release(struct history *history);
#define AUTO_HISTORY __attribute__((cleanup(history_release)))

/* Takes a row for each node. A node that has none keeps its last figures. */
void history_add(struct history *history, const struct stat_row *rows, size_t count, int64_t now);

static inline double history_newest(const struct node_history *node, enum series series)
{
	return node->points[series][HISTORY_LENGTH - 1];
}
