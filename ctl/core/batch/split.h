/* Giving some of an array's pending tasks a job of their own, and finding the jobs that a user
 * means. */
#pragma once

#include "ctl/core/batch/array.h"

/* The job that is to start for this one, sized as it is: itself, unless it has several tasks. */
struct job *array_take_first(struct core *core, struct job *job);
/* A pending job with just these of its tasks: itself, if they are all that it has. */
struct job *array_set_apart(struct core *core, struct job *job, const struct rangeset *tasks);

/* Adds the ids of the jobs that have any of what is named. It fails if there are none. */
int jobs_find_named(const struct core *core, const Yh__JobName *name, struct rangeset *ids,
		    struct error *error);
/* Likewise, but first sets pending tasks apart from those that are not named. */
int jobs_isolate_named(struct core *core, const Yh__JobName *name, struct rangeset *ids,
		       struct error *error);
