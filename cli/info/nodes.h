/* The controller's nodes and partitions, as commands look through them. */
#pragma once

#include "base/set/rangeset.h"
#include "cli/contact.h"

struct viewed_node {
	char *name;
	const Yh__NodeList__Group *group; /* all else that is known of it */
};

struct viewed_partition {
	const Yh__NodeList__Partition *facts;
	struct rangeset nodes; /* by index in the view */
};

/* Zeroed, it is empty. */
struct node_view {
	bool is_detailed; /* set by the caller: each node is to have its host */
	const char *cluster;
	struct viewed_node *nodes; /* in the controller's order */
	struct viewed_partition *partitions;
	size_t node_count, node_capacity, partition_count, partition_capacity;
	uint32_t *by_name;
	struct replies replies;
};

void node_view_release(struct node_view *view);
#define AUTO_NODE_VIEW __attribute__((cleanup(node_view_release)))

/* A detailed view may then lack all but the `wanted` nodes, unless that is NULL. */
int node_view_fetch(struct node_view *view, struct contact *contact, const char *wanted,
		    struct error *error);
/* The second half of that: makes the view from `view->replies`. */
int node_view_build(struct node_view *view, struct error *error);

/* An index, or -ENOENT. */
int node_view_find(const struct node_view *view, const char *name);
/* Adds the nodes of a host list expression to a set, leaving out those that are unknown. */
int node_view_select(const struct node_view *view, const char *expression, struct rangeset *nodes,
		     struct error *error);
