/*
 * A heterogeneous job is one job, whose claim is the union of its components'. Each of those is a
 * struct job of which the core knows nothing, and serves only to size, place and show that part.
 * The whole has a ticket for each of their partitions, and needs them all.
 */
#pragma once

#include "ctl/core/het/apart.h"
#include "ctl/core/job/job.h"

/* admit.c */

typedef int job_admitter(const struct core *core, struct job *job, struct error *error);

/* As job_admit, which `admit` does for each component. */
int het_admit(const struct core *core, struct job *job, job_admitter *admit, struct error *error);

/* access.c */

/* For a new job: copies any further components with their partitions named, or refuses them. */
int het_choose_partitions(const struct core *core, const struct user *user,
			  const Yh__Allocate *request, Yh__Components **further,
			  struct error *error);

/* fit.c */

/* Whether all of its components fit at once. The caller releases `parting` either way. */
bool het_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct parting *parting);
/* As job_suitable_nodes, for any of them. */
struct bitmap *het_suitable_nodes(const struct core *core, const struct job *job);
/* Fills its claim with what het_fit has found. */
void het_take_nodes(const struct core *core, struct job *job, struct parting *parting);

/* turn.c */

/* One of its queues in which nothing starts, or NULL. */
const struct queue *het_find_halted(const struct job *job);
/* Whether it is at the head of all its queues. */
bool het_is_foremost(const struct job *job);
/* It starts if it is foremost, and all of it fits. */
bool het_try_to_start(struct core *core, struct job *job);
/* As job_explain_unavailable. */
char *het_explain_unavailable(const struct core *core, const struct job *job);
