/*
 * Chooses nodes for a need. The caller offers the required nodes, and then others, best first,
 * until the selection is settled: so a small job does not pay for a large cluster.
 */
#pragma once

#include "ctl/sched/fit/layout.h"

/* Set `need` and zero the rest. */
struct selection {
	struct need need;
	struct offer *offers; /* the required, the other chosen, and then the spare */
	size_t required, chosen, count, capacity;
	uint64_t room;	/* for tasks, on the chosen */
	uint64_t gpus;	/* likewise */
	uint32_t depth; /* the caller's: as in struct claim */
	bool hopeless;	/* a required node is of no use */
};

void selection_release(struct selection *selection);
#define AUTO_SELECTION __attribute__((cleanup(selection_release)))
/* Forgets its offers, for another try. */
void selection_reset(struct selection *selection);

/* A node that cannot be had is offered with no CPUs. */
void selection_require(struct selection *selection, struct offer offer);
void selection_offer(struct selection *selection, struct offer offer);
/* Whether further offers would change nothing. */
bool selection_is_settled(const struct selection *selection);

/* Whether the need can be met. If so, the first `chosen` offers meet it. */
bool selection_finish(struct selection *selection);
/* After that: gives the chosen their tasks and GPUs, and sorts them by node. */
void selection_lay_out(struct selection *selection);
