/* Usage on its way up an order's tree. */
#pragma once

#include "fanout/tree.h"
#include "wire/usage.h"

/* Contributes this node's usage of one step or, with `places`, the sum of those nodes'. */
void subtotal_contribute(struct tree *tree, const Yh__Usage *usage, const struct rangeset *places);
/* For tree_handlers.reporting: replaces the unsent samples of each step with their sum. */
void subtotal_add_up(struct tree *tree, const struct tree_gather *done);
