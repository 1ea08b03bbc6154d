/* What happens to a started job as time passes. */
#pragma once

#include "ctl/core/core.h"

/* Sets its alarm for the next reminder, or for its end. */
void job_plan_clock(struct core *core, struct job *job);
/* For that alarm. */
void job_watch_clock(struct core *core, struct job *job);
/* Gives it another time limit, and has reminders that are no longer due given again. */
void job_set_time_limit(struct core *core, struct job *job, uint32_t seconds);

/* Sets a running step's alarm for its time limit. It has none while its job is suspended. */
void step_plan_clock(struct core *core, struct step *step);
/* How such a job or step has ended, for the caller to free. */
char *describe_time_limit(uint32_t seconds);

/* InactiveLimit: these set core.idle_alarm, and answer it. */
void idleness_plan(struct core *core);
void idleness_watch(struct core *core);
