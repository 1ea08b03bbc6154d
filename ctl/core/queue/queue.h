/*
 * A pending job's way to its start. It is unsettled until it has been checked for what bars it
 * outright, such as a hold or a dependency. Then it has a ticket in each of its partitions.
 */
#pragma once

#include "ctl/core/core.h"

/* tickets.c */

/* Whatever it has been found to wait for may have changed. Any job but a pending one is let be. */
void job_reconsider(struct core *core, struct job *job);
void tickets_enqueue(struct job *job);
/* Takes them all from their queues, and frees them. */
void tickets_release(struct job *job);
void ticket_withdraw(struct ticket *ticket);
bool ticket_precedes(const struct ticket *a, const struct ticket *b);

/* waiting.c */

/* Notes why it waits, and has its caller told if that is news. `why` may be NULL. */
void job_keep_waiting(struct core *core, struct job *job, Yh__Store__Reason reason,
		      const char *why);
/* Tells its caller that it waits. */
void job_announce(struct core *core, struct job *job);
/* Sets its alarm for when the passing of time alone next changes something. */
void job_plan_waiting(struct core *core, struct job *job);
/* The last moment at which it can start and keep its deadline, by the wall clock; or NEVER. */
int64_t job_latest_start(const struct job *job);

/* settle.c */

/* Queues an unsettled job, or has it wait for what bars it, or ends it. */
void job_settle(struct core *core, struct job *job);

/* schedule.c */

/* Whether jobs may start in its partition. */
bool queue_is_scheduled(const struct queue *queue);
/* Does one slice of the scheduling pass. */
void schedule_run(struct core *core);
bool schedule_has_work(const struct core *core);
