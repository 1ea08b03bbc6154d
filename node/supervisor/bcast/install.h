/*
 * Moving a whole stage into place, an entry at a time. Each outermost entry takes one rename. Only
 * into a directory that is there already do entries move one by one, and nothing else in it is
 * touched.
 */
#pragma once

#include "base/set/rangeset.h"
#include "node/supervisor/bcast/stage.h"

/* Zeroed, it has not begun. */
struct install {
	size_t steps;
	uint32_t first;			    /* the entry that moves first */
	const Yh__Offer__Entry *last_moved; /* by a rename of its own */
	struct rangeset moved;		    /* whether alone or with their directory */
};

void install_release(struct install *install);

/* Returns 1 while there is more to do, and then 0. */
int install_go_on(struct install *install, const struct target *target, const struct stage *stage,
		  struct error *error);
