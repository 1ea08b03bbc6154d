/* Jobs and steps from the store. Each of these fails with -EBADMSG if its record is damaged. */
#pragma once

#include "ctl/core/core.h"

/* After its documents. A pending job is not yet queued: see core_finish_restoring. */
int job_restore(struct core *core, int64_t key, const Yh__Store__Job *stored);
/* After its job. */
int step_restore(struct core *core, int64_t key, const Yh__Store__Step *stored);
