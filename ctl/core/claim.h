/* What jobs and steps do alike with their nodes. */
#pragma once

#include "ctl/core/model.h"
#include "ctl/sched/selection.h"

/* Takes the chosen nodes, with the CPUs that their tasks can use, or with all that were offered. */
void claim_fill(struct claim *claim, const struct selection *selection, bool all_cpus);
/* The expression for its shares' nodes, for the caller to free. */
char *claim_format(const struct core *core, const struct claim *claim);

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
