/* Which partitions and nodes yhinfo shows. */
#pragma once

#include "cli/info/nodes.h"
#include "cli/info/states.h"
#include "cli/options/values.h"

/* Zeroed, it matches all but hidden partitions. */
struct node_filter {
	struct strings partitions;
	const char *nodes; /* a host list expression, or NULL */
	struct state_choice states;
	bool all, only_dead, only_responding, only_with_reason;
};

void node_filter_release(struct node_filter *filter);
/* -p, -n, -t, -a, --hide, -d and -r. */
extern const struct option_group node_filter_group;

bool node_filter_takes_partition(const struct node_filter *filter,
				 const Yh__NodeList__Partition *partition);
/* Adds the indexes of the nodes that match, whatever their partitions. */
int node_filter_select(const struct node_filter *filter, const struct node_view *view,
		       struct rangeset *nodes, struct error *error);
