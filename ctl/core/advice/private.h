/* What the parts of advice share. */
#pragma once

#include "ctl/core/advice/advice.h"
#include "ctl/core/backfill/timetable.h"
#include "ctl/core/job/job.h"

/* trial.c */

/* An admitted job with that request and the rank of `job`, but in no queue; or NULL. */
struct job *trial_create(const struct core *core, const struct job *job,
			 const Yh__Allocate *request);
/* Gives an admitted job that is in no queue the rank that it would have. */
void trial_rank(const struct core *core, struct job *trial, uint32_t seniority);
/* The foremost ticket that goes before this one in its queue, or NULL. */
const struct ticket *trial_find_rival(const struct ticket *ticket);

/* The plan of the jobs ahead, kept from one trial to the next. Zeroed, it has none. */
struct prospect {
	const struct queue *queue;
	struct timetable *table; /* NULL if they are too many */
};

void prospect_release(struct prospect *prospect);
#define AUTO_PROSPECT __attribute__((cleanup(prospect_release)))
struct timetable *prospect_find(const struct core *core, struct prospect *prospect,
				const struct ticket *ticket);

bool trial_would_start(const struct core *core, struct job *trial, struct prospect *prospect);

/* forecast.c */

/* By the plan that is in force. NULL if that has no start for it. */
Yh__Forecast *job_forecast(const struct core *core, const struct job *job);

/* remedies.c */

void advice_suggest(Yh__Advice *advice, char *text, char *command);
/* Suggests the changes to its request with which a queued job would start at once. */
void advice_try_changes(Yh__Advice *advice, const struct core *core, const struct job *job,
			const struct user *owner);
