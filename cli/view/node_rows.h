/* yhinfo's rows: the nodes of each partition, merged wherever the shown fields agree. */
#pragma once

#include "cli/table/format.h"
#include "cli/view/node_filter.h"

/* The traits of columns. */
enum {
	COLUMN_SUMS_NODES = 1,	    /* it covers all of a row's nodes, and so parts no rows */
	COLUMN_NAMES_PARTITION = 2, /* with it, a partition has a row even if it has no nodes */
};

struct tally {
	uint64_t allocated, idle, other;
};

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

/*
 * Makes the rows for `format`, by partition and then state. With no format, each node has a row
 * for each of its partitions, by node.
 */
int node_rows_make(struct node_rows *rows, const struct node_view *view,
		   const struct node_filter *filter, const struct format *format,
		   struct error *error);
