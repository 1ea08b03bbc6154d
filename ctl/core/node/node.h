/* Keeping track of which nodes are alive. */
#pragma once

#include "ctl/core/core.h"

/* Gives it its line of the configuration, which alone decides whether it is barred. */
void node_configure(struct core *core, struct node *node, const struct conf_node *conf);
/* Has a round of pings begin now, and the next ones follow from that. */
void node_start_rounds(struct core *core);

/* It has registered, or obeyed an order. */
void node_heard(struct core *core, struct node *node);
/* An order did not reach it. */
void node_missed(struct core *core, struct node *node, bool was_ping);
/* Its ping has been answered or given up, so it may have another. */
void node_ping_over(struct core *core, struct node *node);

/* For core.node_alarm: pings the nodes that are due, and sets DOWN those silent for too long. */
void node_watch(struct core *core);
