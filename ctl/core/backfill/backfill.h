/*
 * The backfill pass (manual, §12.3): every waiting job, foremost first, either starts or is given a
 * planned start, and none may delay those before it. It goes on from slice to slice, takes in later
 * jobs as they come, and begins anew once what it was drawn from has changed.
 */
#pragma once

#include "ctl/core/core.h"

struct timetable;

struct backfill *backfill_create(void);
/* Drops the plan, whose nodes, queues or reservations are about to change. */
void backfill_reset(struct core *core);
void backfill_destroy(struct core *core);

/* Sees to it that a queued job will be planned. */
void backfill_invite(struct core *core, const struct job *job);
/* When it next has work, on the steady clock; or NEVER. */
int64_t backfill_next_deadline(const struct core *core);
/* Works for about so much, and returns how much it was. */
uint32_t backfill_run(struct core *core, uint32_t budget);

/* When a pending job is to start, on the wall's clock; or 0 if that is not known. */
int64_t job_planned_start(const struct core *core, const struct job *job);
/* Where, if it is among the first few; or NULL. */
const struct bitmap *job_planned_nodes(const struct core *core, const struct job *job);

/* A plan of the jobs ahead of a ticket, which need not be queued; or NULL if they are too many. */
struct timetable *backfill_plan_ahead_of(const struct core *core, const struct ticket *ticket);
/* The latest start that is planned in a queue; or 0. */
int64_t backfill_latest_start(const struct core *core, const struct queue *queue);
