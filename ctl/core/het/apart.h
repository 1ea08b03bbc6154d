/* Gives the components of a heterogeneous job or step nodes of their own. */
#pragma once

#include "ctl/core/model.h"
#include "ctl/sched/fit/selection.h"

/* What a component asks for, and how to try it with a need and a filter in place of its own. */
struct seeker {
	const struct need *need;
	const struct node_filter *filter;
	bool (*fit)(const struct core *core, const void *component, int mode,
		    const struct need *need, const struct node_filter *filter,
		    struct selection *selection);
	const void *component;
};

/* Zeroed, it is empty. */
struct parting {
	struct selection *selections; /* one for each component */
	uint32_t count;
	uint32_t misfit; /* after a failure, the component that was left without nodes */
};

void parting_release(struct parting *parting);
#define AUTO_PARTING __attribute__((cleanup(parting_release)))

/* Whether all fit at once. `mode` is passed on to them. */
bool parting_find(const struct core *core, const struct seeker *seekers, uint32_t count, int mode,
		  struct parting *parting);

/* Moves a component's shares into the claim of the whole, which stays in the order of nodes. */
void claim_absorb(struct claim *whole, struct claim *part, uint32_t component);
