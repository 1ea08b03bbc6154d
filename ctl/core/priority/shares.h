/* How this cluster's associations stand at one moment. It lasts no longer than the registry. */
#pragma once

#include "ctl/core/policy/patrons.h"
#include "ctl/sched/fair_share.h"

struct shares {
	struct entities associations; /* in the order of their keys */
	struct shareholder *holders;  /* beside them */
	struct shareholder *root;     /* or NULL */
};

struct shares *shares_reckon(const struct core *core);
void shares_destroy(struct shares *shares);
DEFINE_AUTO(shares)

/* Either may be NULL, and then it is 0. */
double shares_factor(const struct shares *shares, const Yh__Entity *association);
