/* What jobs and steps do alike with their nodes. */
#pragma once

#include "ctl/core/model.h"
#include "ctl/sched/fit/selection.h"
#include "ctl/sched/fit/stock.h"
#include "ctl/sched/plan/portion.h"

/* How a claim's job or step finds a node now. */
typedef struct stock stock_finder(const struct core *core, const struct claim *claim,
				  uint32_t node);

/* Lays out a selection, and takes from the chosen nodes what its tasks need. */
void claim_fill(const struct core *core, struct claim *claim, struct selection *selection,
		stock_finder *find_stock);
/* An empty one, which lasts as long as the shares. */
struct holding *claim_add_holding(struct claim *claim);
/* The expression for its shares' nodes, for the caller to free. */
char *claim_format(const struct core *core, const struct claim *claim);

/* What a share of a job's own claim takes of its node just now. */
struct portion share_portion(const struct core *core, const struct claim *claim,
			     const struct share *share);

/* For a job's own claim: counts a share as running on its node, and takes it off as completing. */
void claim_occupy(struct core *core, const struct claim *claim, const struct share *share);
void claim_leave(struct core *core, const struct claim *claim, const struct share *share);
/*
 * Takes a running job's CPUs off its nodes, for others to have, and puts them back, whoever has
 * them by then. Its memory and generic resources stay. Each does nothing if it is already so, and a
 * job that ends has its CPUs put back.
 */
void claim_lift_cpus(struct core *core, struct claim *claim);
void claim_restore_cpus(struct core *core, struct claim *claim);

/* Its job or step has ended: every node that it still holds is due a release. */
void claim_end(struct core *core, struct claim *claim);
/* To another list of releases, or with NULL to none. */
void claim_move(struct claim *claim, struct list *list);
/* Frees the shares, and keeps their nodes' names. */
void claim_drop_shares(struct claim *claim);

static inline void usage_add(struct usage *usage, const struct share *share)
{
	usage->users++;
	usage->cpus += share->cpus;
	usage->memory += share->memory;
}

static inline void usage_subtract(struct usage *usage, const struct share *share)
{
	usage->users--;
	usage->cpus -= share->cpus;
	usage->memory -= share->memory;
}
