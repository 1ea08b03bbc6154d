/* The keys of `yhcontrol show node`. */
#pragma once

#include "cli/table/column.h"
#include "cli/view/nodes.h"

struct node_record {
	const struct node_view *view;
	uint32_t index;
};

/* Their rows are struct node_record. */
extern const struct column_set node_record_columns;
