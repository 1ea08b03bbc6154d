/* How each association of a tree stands: what it has used against what it is due. */
#pragma once

#include "base/util.h"

struct shareholder {
	struct shareholder *first_child, *next_sibling;
	uint32_t shares;
	bool follows_parent; /* it has no shares: it and its children count as its parent's */
	bool is_user;
	double usage; /* with that of all below it */

	double normal_shares, normal_usage, effective_usage;
	double level;  /* under fair tree: its shares over its usage, both among its siblings */
	double factor; /* from 0 to 1. Under fair tree only a user has one */
};

/* By the manual's formula (§12.4). `supply` is what the cluster could have given. */
void fair_share_by_formula(struct shareholder *root, double supply);
/* By Slurm's fair tree: every user of an account goes before those of one that has had more. */
void fair_share_by_tree(struct shareholder *root);
