/* Suspending a job and resuming it (manual, §10.3.1). It keeps all but its CPUs meanwhile. */
#pragma once

#include "ctl/core/core.h"

void job_suspend(struct core *core, struct job *job);
void job_resume(struct core *core, struct job *job);
/* For a started job that has been read from its record. */
void job_restore_suspension(struct core *core, struct job *job);
