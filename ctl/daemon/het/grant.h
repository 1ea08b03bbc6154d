/* What a grant has beyond the ordinary, if its job or step is heterogeneous. */
#pragma once

#include "ctl/core/model.h"

/*
 * A job as its first component, with all of them listed. With `step`, its nodes are those of the
 * components that this runs in. The caller frees it. NULL for an ordinary job.
 */
Yh__Granted__Job *het_grant_job(const struct core *core, const struct job *job,
				const struct step *step);
/* The CPUs per task of each of a step's components, or NULL. The caller frees them. */
uint32_t *het_grant_cpus_per_task(const struct step *step, size_t *count);
