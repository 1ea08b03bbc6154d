/* PMI fences, at the root: each comes up merged, and goes down once. */
#pragma once

#include "fanout/tree.h"

/* Sends a complete fence's pieces to every node, and forgets it. */
void fence_release(struct tree *tree, const struct tree_gather *fence);
