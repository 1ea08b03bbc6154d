/* Says why nodes can never meet a need's demands on sockets, cores and generic resources. */
#pragma once

#include "ctl/sched/fit/stock.h"

/* Set `need` and zero the rest; then count every node that it may use. */
struct shortage {
	const struct need *need;
	uint32_t most[GENERICS_MOST]; /* on a node, of each of need.generics */
	uint32_t most_gpus;
	uint64_t gpus;
	bool has_shape;
};

void shortage_count(struct shortage *shortage, const struct stock *stock);

/* Each returns whether it has set `error`. `holder` completes "... has 4": "job 7". */
bool shortage_explain_generics(const struct shortage *shortage, const char *holder,
			       struct error *error);
bool shortage_explain_shape(const struct shortage *shortage, const char *holder,
			    struct error *error);
/* For when nothing is short by itself: names the options that may be at fault together. */
bool shortage_explain_mixture(const struct shortage *shortage, const char *holder,
			      struct error *error);
