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

/* For a new job: names the partitions of its further components, if they are open to the user. */
int het_choose_partitions(const struct core *core, const struct user *user, struct job *job,
			  struct error *error);

/* fit.c */

/* Whether all of its components fit at once. The caller releases `parting` either way. */
bool het_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct parting *parting);
/* Whether no other job is ahead of it in any of its partitions. */
bool het_is_foremost(const struct job *job);
/* Fills its claim with what het_fit has found. */
void het_take_nodes(const struct core *core, struct job *job, struct parting *parting);
