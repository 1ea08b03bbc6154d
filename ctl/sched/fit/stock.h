/* What a need could have of one node, and what it gets: CPUs, memory and generic resources. */
#pragma once

#include "conf/conf.h"
#include "ctl/sched/fit/holding.h"
#include "ctl/sched/fit/layout.h"

/* A node as a job finds it, or a job's share of one as a step does. */
struct stock {
	const struct conf_node *node;
	const struct holding *whole; /* NULL for all that the node has */
	const struct holding *taken;
	const struct rangeset *closed_cpus; /* in place of those of `taken`; or NULL */
	const struct holding *shunned;	    /* to be had, but only if the rest will not do */
	enum conf_unit unit;
	uint32_t memory, free_memory; /* the most that it could ever give, and can now */
	uint32_t most_memory_per_cpu; /* or 0 */
	bool has_consumable_memory;
	/* These go to the taker whole, whatever it needs. */
	bool gives_all_cpus, gives_all_generics;
};

/* The offer has no CPUs if the node is of no use. The caller sets its `node`. */
struct offer stock_offer(const struct need *need, const struct stock *stock);

/* Fills an empty holding for an offer that has been laid out, and returns its memory, or 0. */
uint32_t stock_take(const struct need *need, const struct stock *stock, const struct offer *offer,
		    struct holding *holding);

/* Of two stocks for one taker: whether it would get the same from both. */
bool stock_equals(const struct stock *a, const struct stock *b);

/* How many generic resources of a name are free. An empty `type` stands for any. */
uint32_t stock_count(const struct stock *stock, const char *name, const char *type);
/* How many CPUs a need could use, were it not for memory and generic resources. */
uint32_t stock_usable_cpus(const struct need *need, const struct stock *stock);
