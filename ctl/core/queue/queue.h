/*
 * A pending job's way to its start. It is unsettled until it has been checked for what bars it
 * outright, such as a hold or a dependency. Then it has a ticket in each of its partitions.
 */
#pragma once

#include "ctl/core/core.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/sched/fit/selection.h"

/* tickets.c */

/* Whatever it has been found to wait for may have changed. Any job but a pending one is let be. */
void job_reconsider(struct core *core, struct job *job);
/* Those that are queued already only get their ranks anew. */
void tickets_enqueue(const struct core *core, struct job *job);
/* Both take all of its tickets from their queues. The second also frees them. */
void tickets_withdraw(struct job *job);
void tickets_release(struct job *job);
void ticket_withdraw(struct ticket *ticket);
/* They may be of different queues. */
bool ticket_precedes(const struct ticket *a, const struct ticket *b);
/* The one behind it, or NULL. */
struct ticket *ticket_next(struct ticket *ticket);

uint32_t queue_line_count(const struct core *core, const struct queue *queue);
struct ticket *queue_first(const struct queue *queue, uint32_t line);

/* Where a ticket stands among those of all queues. It outlasts the ticket. */
struct place_in_line {
	uint32_t tier;
	struct rank rank;
	uint32_t choice; /* a job prefers its partitions in the order in which it has named them */
};

struct place_in_line ticket_place(const struct ticket *ticket);
int place_compare(const struct place_in_line *a, const struct place_in_line *b);
/* Of all lines of all queues. With NULL, the very first. */
struct ticket *tickets_first_after(const struct core *core, const struct place_in_line *place);

/* Whether some licence is not free or is owed to a job ahead, and if so which. */
bool ticket_lacks_license(const struct core *core, const struct ticket *ticket,
			  struct license_want *want);
/* If so, or if it is in a reservation, moves it to a siding and returns true. */
bool ticket_stand_aside(const struct core *core, struct ticket *ticket);
/* Moves it to LINE_RESERVATIONS or back, and returns whether it is there. */
bool ticket_mind_reservations(const struct core *core, struct ticket *ticket);
/* One on a siding whose licences are free, and which would be its queue's head; or NULL. */
struct ticket *queue_find_recalled(const struct core *core, const struct queue *queue);
void ticket_recall(const struct core *core, struct ticket *ticket);

/* partition.c */

/* Its tickets stay. */
void queue_configure(const struct core *core, struct queue *queue,
		     const struct conf_partition *partition);
void queue_dismantle(struct queue *queue);
/* Takes in its nodes' states, weights and features. */
void queue_survey(const struct core *core, struct queue *queue);
/* Whether its partition's state lets jobs start. */
bool queue_is_scheduled(const struct queue *queue);
bool queue_is_overlapped(const struct core *core, const struct queue *queue);
/* Whether its blocker keeps nodes from a job in another partition. */
bool queue_has_lien_against(const struct queue *queue, const struct ticket *ticket);
/* Whether it could take what a job ahead of it counts on, which only backfill's plan can tell. */
bool ticket_must_defer(const struct core *core, const struct ticket *ticket);

/* Here and below, the job must be adapted to the ticket's queue. */

/* The nodes of those liens, of reservations and of displaced jobs. NULL if there are none. */
struct bitmap *ticket_withheld_nodes(const struct core *core, const struct ticket *ticket);
/* As job_fit, without them. */
bool ticket_fits_now(const struct core *core, const struct ticket *ticket,
		     struct selection *selection);
/* For one that must defer: likewise, on nodes that no job ahead of it could ever have. */
bool ticket_fits_aside(const struct core *core, const struct ticket *ticket,
		       struct selection *selection);
/* Whether there are liens against it, and it would fit but for those. */
bool ticket_fits_but_for_liens(const struct core *core, const struct ticket *ticket);

/* reasons.c */

/* Whether it could not start even if no other job ran. */
bool ticket_is_stranded(const struct core *core, const struct ticket *ticket);
/* For one that cannot start: whether that is for the sake of other queues' jobs. */
bool ticket_is_yielding(const struct core *core, const struct ticket *ticket);
/* Why it waits in that partition. If that is more than its turn, the caller frees *why. */
Yh__Store__Reason ticket_judge(const struct core *core, const struct ticket *ticket, char **why);
/* Gives it the most hopeful of its tickets' reasons, and returns the nodes that that may cost. */
uint32_t job_examine(struct core *core, struct job *job);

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

/* Does one slice of the scheduling pass. */
void schedule_run(struct core *core);
/* When it next has work, on the steady clock; or NEVER. */
int64_t schedule_next_deadline(const struct core *core);
