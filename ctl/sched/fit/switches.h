/* Chooses nodes that are few switches apart (manual, §12.6.3). */
#pragma once

#include "conf/conf.h"
#include "ctl/sched/fit/pick.h"

/*
 * As pick_by_quotas, under the lowest switch that will do, and there under the fewest leaves. Of
 * equals it takes the fullest, which leaves the emptier for larger jobs.
 */
bool pick_by_switches(const struct conf *conf, struct selection *selection,
		      const struct constraint *constraint, const struct candidate *candidates,
		      size_t count);

/* How many leaf switches the chosen are under. */
uint32_t selection_count_leaves(const struct conf *conf, const struct selection *selection);
