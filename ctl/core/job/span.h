/* For how long jobs may hold their nodes. Moments are on the wall's clock. */
#pragma once

#include "ctl/core/model.h"

/*
 * A running job with no time limit is taken to end this much later, and a waiting one to need twice
 * as long: so it is never backfilled ahead of a job that waits for another like it.
 */
#define INDEFINITE (365 * 24 * 3600 * SECOND)

/* The run time at which it is ended, with OverTimeLimit; or NEVER. */
int64_t job_ending_time(const struct core *core, const struct job *job);
/* When it is ended whatever its run time, for its reservation or by preemption; or NEVER. */
int64_t job_reservation_cutoff(const struct core *core, const struct job *job);
int64_t job_grace_cutoff(const struct job *job);

/* What to plan for a pending job, and by when a started one will have left. */
int64_t job_span(const struct core *core, const struct job *job);
int64_t job_expected_end(const struct core *core, const struct job *job);
/* Until when it holds out for its --switches; or 0. */
int64_t job_switch_patience(const struct core *core, const struct job *job);
