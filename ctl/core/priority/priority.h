/* Jobs' priorities. All are as of one moment, which moves on every PriorityCalcPeriod. */
#pragma once

#include "ctl/core/core.h"
#include "ctl/core/priority/shares.h"

struct priorities {
	int64_t as_of; /* on the wall's clock; or 0, if the rest is to be found anew */
	uint32_t most_job_factor, most_of_qos;
	struct shares *shares; /* or NULL */
	struct alarm alarm;
	double longest_wait; /* in seconds, as it was then: it fades */
	int64_t longest_noted;
};

struct priorities *priorities_create(void);
void priorities_destroy(struct priorities *priorities);

/* The period is over, or the configuration or the registry has changed: jobs are ranked anew. */
void priorities_expire(struct core *core);

/* These are for the partition that it is adapted to. `terms` may be other than its own. */
void job_find_factors(const struct core *core, const struct job *job, double factors[FACTOR_COUNT]);
uint32_t job_weigh(const struct core *core, const struct job *job, const Yh__Terms *terms);
/* For one of its partitions. */
struct rank job_rank(const struct core *core, const struct job *job, struct queue *queue);

/* Brings job.priority up to date, and sees to it that that happens again. */
void job_prioritize(struct core *core, struct job *job);
void priorities_note_start(struct core *core, const struct job *job);
/* When short_first stops counting its size against it, on the wall's clock; or 0. */
int64_t job_guard_time(const struct core *core, const struct job *job);
