/* What the makers of orders share. */
#pragma once

#include "ctl/core/core.h"

/* order.c */

struct order *order_create(enum order_kind kind, uint32_t most_nodes);
/* Numbers and names an order, or discards it if it is for nobody. */
struct order *order_issue(struct core *core, struct order *order);

/* signals.c */

/* The next suspension, resumption or warning that some job's nodes are due; or NULL. */
struct order *order_next_duty(struct core *core);
