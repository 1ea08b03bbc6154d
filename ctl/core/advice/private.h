/* What the parts of advice share. */
#pragma once

#include "ctl/core/advice/advice.h"
#include "ctl/core/job/job.h"

/* trial.c */

/* An admitted job with that request and the rank of `job`, but in no queue; or NULL. */
struct job *trial_create(const struct core *core, const struct job *job,
			 const Yh__Allocate *request);
/* Gives an admitted job that is in no queue the rank that it would have. */
void trial_rank(struct job *trial, uint32_t id, uint32_t seniority);
/* The foremost ticket that goes before this one in its queue, or NULL. */
const struct ticket *trial_find_rival(const struct ticket *ticket);
bool trial_would_start(const struct core *core, struct job *trial);

/* forecast.c */

Yh__Forecast *trial_forecast(const struct core *core, struct job *trial);

/* remedies.c */

void advice_suggest(Yh__Advice *advice, char *text, char *command);
/* Suggests the changes to its request with which a queued job would start at once. */
void advice_try_changes(Yh__Advice *advice, const struct core *core, const struct job *job,
			const struct user *owner);
