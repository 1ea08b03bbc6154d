/* Keeping track of which nodes are alive. */
#pragma once

#include "ctl/core/core.h"

/* It has registered, or obeyed an order. */
void node_heard(struct core *core, struct node *node);
/* An order did not reach it. */
void node_missed(struct core *core, struct node *node, bool was_ping);
/* Its ping has been answered or given up, so it may have another. */
void node_ping_over(struct core *core, struct node *node);

/* For core.node_alarm: pings the nodes that are due, and sets DOWN those silent for too long. */
void node_watch(struct core *core);
