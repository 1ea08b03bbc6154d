/* yhinfo's rows: the nodes of each partition, merged wherever the shown fields agree. */
#pragma once

#include "cli/info/filter.h"
#include "cli/table/format.h"

/* The traits of columns. */
enum {
	COLUMN_SUMS_NODES = 1,	    /* it covers all of a row's nodes, and so parts no rows */
	COLUMN_NAMES_PARTITION = 2, /* with it, a partition has a row even if it has no nodes */
	COLUMN_SPANS_NODES = 4,	    /* it shows a range, and parts rows only in an exact layout */
	COLUMN_NEEDS_DETAIL = 8,    /* of the view */
};

struct tally {
	uint64_t allocated, idle, other;
};

static inline uint64_t tally_total(const struct tally *tally)
{
	return tally->allocated + tally->idle + tally->other;
}

struct node_row {
	const struct node_view *view;
	/* Of its first node. The rest agree with these in all that is shown. */
	const Yh__NodeList__Partition *partition;
	const Yh__NodeList__Group *group; /* NULL if it has no nodes */
	uint32_t partition_index;

	struct rangeset nodes;
	struct tally node_tally, cpu_tally;
};

/* Zeroed, it is empty. */
struct node_rows {
	struct node_row *items;
	size_t count, capacity;
};

void node_rows_release(struct node_rows *rows);
#define AUTO_NODE_ROWS __attribute__((cleanup(node_rows_release)))

struct node_layout {
	/* Rows merge if they agree in this, and go by partition and state. If NULL, by node. */
	const struct format *format;
	bool is_exact;
};

int node_rows_make(struct node_rows *rows, const struct node_view *view,
		   const struct node_filter *filter, struct node_layout layout,
		   struct error *error);

/* These add the row for a record. A node's has no partition, and a partition's no group. */
void node_rows_add_node(struct node_rows *rows, const struct node_view *view, uint32_t index);
void node_rows_add_partition(struct node_rows *rows, const struct node_view *view, uint32_t index);
