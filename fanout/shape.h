/* The tree's shape. Nodes are numbered, a subtree is a range of them, and its head is the first. */
#pragma once

#include "base/set/rangeset.h"

/* Into how many subtrees a parent divides the nodes below it. */
uint32_t shape_child_count(struct range below, uint32_t width);
/* One of those subtrees. Their sizes differ by one at most. */
struct range shape_child(struct range below, uint32_t width, uint32_t child);
