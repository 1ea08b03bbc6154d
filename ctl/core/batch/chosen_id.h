/*
 * Ids that root chooses. Ids order the queue, so later jobs count on from a chosen one. Those that
 * it passed over are remembered, and may still be chosen.
 */
#pragma once

#include "ctl/core/model.h"

/* Whether a job has had it. One below FirstJobId counts, since the setting may have been raised. */
bool job_id_was_used(const struct core *core, uint32_t id);

/* These two do nothing unless the terms choose an id. The second returns the job's in any case. */
int chosen_id_check(const struct core *core, const Yh__Terms *terms, struct error *error);
uint32_t chosen_id_take(struct core *core, const Yh__Terms *terms);
