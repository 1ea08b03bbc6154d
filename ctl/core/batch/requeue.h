/* Running a batch job again from its beginning (manual, §6.3). */
#pragma once

#include "ctl/core/core.h"

/*
 * For a batch job that is not pending. It is superseded by a new run with the same id, which this
 * returns. Unless it had ended, it ends as REQUEUED; `why` is as in job_end.
 */
struct job *job_requeue(struct core *core, struct job *job, const char *why);
