/* Waiting until the controller has a local cluster's nodes. */
#pragma once

#include "cli/cluster/directory.h"

/* For a controller that is new. A failure names the nodes that are missing, and why. */
int ready_await_all(const struct cluster *cluster, struct error *error);

/* Where a node's log ends. Take it before starting the node, for ready_await_node. */
off_t ready_mark_log(const struct cluster *cluster, const char *name);
int ready_await_node(const struct cluster *cluster, const char *name, off_t mark,
		     struct error *error);
