/* Leases: who is waiting to hear of a job or step, and how long it may go without them. */
#pragma once

#include "ctl/core/core.h"

/* Makes a lease known by its token. It lapses after `patience`, unless it is held by then. */
void lease_open(struct core *core, struct lease *lease, uint32_t uid, const uint8_t *token,
		int64_t patience);
/* For a request that is being made now. */
void lease_open_for(struct core *core, struct lease *lease, const struct applicant *applicant);
/* For a batch job, which needs no holder: it keeps the token, and has the applicant told its id. */
void lease_open_submitted(struct core *core, struct lease *lease,
			  const struct applicant *applicant);
/* It need not be open. */
void lease_close(struct core *core, struct lease *lease);

/* Its job or step has begun to wait, waits for something else, or has started. */
void lease_notify(struct core *core, struct lease *lease);
/* Tells its holders of the end, and lets them go. */
void lease_end(struct core *core, struct lease *lease, Yh__JobState state, const char *why);

/* The same for a step's lease, when it is the job that has ended. */
void lease_end_with_job(struct core *core, struct lease *lease);
