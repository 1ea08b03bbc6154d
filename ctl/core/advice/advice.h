/* A job's prospects: when it may start, what it waits for, and what would help. It only reads. */
#pragma once

#include "ctl/core/core.h"

/* Each result is for message_free. */

/* `owner` is the job's user, or NULL if the groups of that are not at hand. */
Yh__Advice *job_advise(const struct core *core, const struct job *job, const struct user *owner,
		       const char *viewer);
/* For a job that is not submitted. It fails as core_allocate would. */
int job_rehearse(const struct core *core, const struct user *user, const Yh__Allocate *request,
		 Yh__Forecast **forecast, struct error *error);
