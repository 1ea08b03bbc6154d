/* The components of jobs and steps in the store. */
#pragma once

#include "ctl/core/model.h"

/* Copies them into a message to free. */
Yh__Components *components_gather(Yh__Component *each, uint32_t count);

/* Each returns a message to free, or NULL for one that has no components. */
Yh__Components *het_describe_job(const struct job *job);
Yh__Components *het_describe_step(const struct step *step);

/* Gives a job components as those say, in place of any that it had. */
void het_compose_job(struct job *job, const Yh__Components *components);

/* Likewise from its record, once it has its claim. They may be NULL. */
int het_restore_job(struct job *job, const Yh__Components *components);

/* Whether each share of a claim belongs to one of so many components, or with 0 to none. */
bool claim_has_components(const struct claim *claim, uint32_t count);
