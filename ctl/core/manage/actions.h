/* What can be done to one job. A sweep has found the job, and checked that it is the caller's. */
#pragma once

#include "ctl/core/manage/manage.h"

#define DENIED "Access/permission denied"

/* A job's state, as far as what may be done to it depends on that. */
enum {
	WHEN_PENDING = 1,
	WHEN_RUNNING = 2,
	WHEN_SUSPENDED = 4,
	WHEN_ENDED = 8,
	WHEN_STARTED = WHEN_RUNNING | WHEN_SUSPENDED,
	WHEN_LIVE = WHEN_PENDING | WHEN_STARTED,
	WHEN_EVER = WHEN_LIVE | WHEN_ENDED,
};

static inline unsigned job_phase(const struct job *job)
{
	if (state_has_ended(job->state))
		return WHEN_ENDED;
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		return WHEN_PENDING;
	return job->state == YH__JOB_STATE__JOB_RUNNING ? WHEN_RUNNING : WHEN_SUSPENDED;
}

struct deed {
	struct core *core;
	const struct manager *manager;
	const Yh__ManageJobs *request;
	const Yh__ManageJobs__Target *target;
	struct job *job;
	const char *name; /* of the target, for a person */
};

/* actions.c */

/* What is wrong with a request whatever its jobs are. */
int action_check_request(const Yh__ManageJobs *request, struct error *error);
/* Whether it makes an ended job run again. */
bool action_revives(const Yh__ManageJobs *request);
int action_check_rights(const struct deed *deed, struct error *error);
/* It fails with -EBUSY if the job is in the wrong state, and with nothing else. */
int action_check_state(const struct deed *deed, struct error *error);
int action_perform(const struct deed *deed, struct error *error);

/* hold.c */

/* The hold that a job has after the caller has asked for one. */
Yh__Store__Hold hold_imposed(const struct deed *deed, bool for_user);
int hold_check_release(const struct deed *deed, struct error *error);
void hold_set(struct core *core, struct job *job, Yh__Store__Hold hold);

/* update.c */

int update_job(const struct deed *deed, struct error *error);
