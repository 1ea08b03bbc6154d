/* Who may preempt whom, and what becomes of the victim (manual, §12.5). */
#pragma once

#include "ctl/core/model.h"

/* `job` is adapted to its partition, and `victim` has started. */
bool job_may_preempt(const struct core *core, const struct job *job, const struct job *victim);

/* Its QOS's, or else its partition's, or else the cluster's. */
enum preempt_mode victim_mode(const struct core *core, const struct job *victim);
uint32_t victim_grace_time(const struct core *core, const struct job *victim);
/* The priority of its QOS or its partition: the lowest goes first. */
uint32_t victim_standing(const struct core *core, const struct job *victim);
