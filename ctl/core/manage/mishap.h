/* What follows for a job from a failure that is not its own. */
#pragma once

#include "ctl/core/core.h"

/* It goes on without the node, is requeued, or ends. One that does not use the node is let be. */
void job_lose_node(struct core *core, struct job *job, const struct node *node, const char *reason);
/* PrologSlurmctld has failed (manual, §4.5.1). `why` is as in job_end. */
void job_fail_prolog(struct core *core, struct job *job, const char *why);
