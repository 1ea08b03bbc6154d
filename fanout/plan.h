/* Choosing a tree's shape from where its nodes are plugged in, and how they have lately behaved. */
#pragma once

#include "base/set/rangeset.h"
#include "wire/proto/shape.pb-c.h"

struct plan_request {
	uint32_t size, width;
	/*
	 * For each node in turn, its switch at each level from the lowest up. Nodes that share a
	 * switch share those above it. There may be no levels.
	 */
	const uint32_t *switches;
	uint32_t level_count;
	const struct rangeset *suspects; /* they become leaves, as far as others can stand in */
};

/* Free it with message_free. */
Yh__Shape *plan_shape(const struct plan_request *request);

/* A position's place in a tree. */
struct plan_place {
	uint32_t end;	/* of its subtree */
	uint32_t depth; /* 1 for a child of the root */
};

/* One for each position, for the caller to free. */
struct plan_place *plan_places(const Yh__Shape *shape);
/* The most links between the root and a node. */
uint32_t plan_depth(const Yh__Shape *shape);
