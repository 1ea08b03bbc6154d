/* Choices of nodes that cannot be made one node at a time: quotas of features, and neighbours. */
#pragma once

#include "ctl/sched/fit/constraint.h"
#include "ctl/sched/fit/selection.h"

/* A node that is of some use, or is required. */
struct candidate {
	struct offer offer;
	uint32_t quotas; /* as in struct merits */
	bool is_required;
};

/*
 * Each fills and finishes a selection that has only its need, and returns whether that is met.
 * The required candidates ascend by node. For the first the others are in order of preference,
 * and it may reorder them; for the second all ascend.
 */
bool pick_by_quotas(struct selection *selection, const struct constraint *constraint,
		    struct candidate *candidates, size_t count);
bool pick_neighbours(struct selection *selection, const struct constraint *constraint,
		     const struct candidate *candidates, size_t count);
