/*
 * The future, as what is not yet spoken for. A gap is the same portion of some like nodes for some
 * while. Gaps never overlap, so those that a node has at one moment add up.
 */
#pragma once

#include "ctl/sched/calendar.h"
#include "ctl/sched/plan/portion.h"

/* What the nodes of one gap have in common. */
struct slot {
	struct interval during;
	uint32_t kind;	/* of node: any job finds all of one kind alike */
	uint32_t owner; /* the reservation whose jobs may have it, or 0 */
	struct portion portion;
};

struct gap {
	int64_t longest, latest; /* of it and all below it: the greatest length, and end */
	struct gap *left, *right;
	struct slot slot;
	uint32_t level, node_count;
	struct range *ranges; /* in no order */
	size_t range_count, range_capacity;
};

/* In the order of their beginnings. Zeroed, there are none. */
struct gaps {
	struct gap *root;
	uint32_t seed;
};

void gaps_release(struct gaps *gaps);

/* Adds nodes to the gap with that slot, which is made if need be. An empty slot is left out. */
void gaps_add(struct gaps *gaps, const struct slot *slot, const struct range *ranges, size_t count);
void gaps_delete(struct gaps *gaps, struct gap *gap);

/* Returns true to end a walk, and only then may it have changed the gaps. */
typedef bool gap_visitor(void *owner, struct gap *gap);

/* Visits those that last for `length` from `earliest` or later. Returns whether it was ended. */
bool gaps_walk(const struct gaps *gaps, int64_t earliest, int64_t length, gap_visitor *visit,
	       void *owner);

/* `break` does not leave this loop. */
#define GAP_FOR_EACH(node, gap)                                                                 \
	for (const struct range *at_ = (gap)->ranges; at_ < (gap)->ranges + (gap)->range_count; \
	     at_++)                                                                             \
		for (uint32_t(node) = at_->first; (node) < at_->end; (node)++)
