/*
 * The lines of each partition's queue, in the order of rank. A job that lacks a licence waits on
 * that licence's siding, so that a licence's return wakes one job.
 */
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

static int compare(const struct ticket *a, const struct ticket *b)
{
	return rank_compare(&a->rank, &b->rank);
}

RB_GENERATE_INTERNAL(tickets, ticket, links, compare, UNUSED static) /* NOLINT */

struct place_in_line ticket_place(const struct ticket *ticket)
{
	return (struct place_in_line){ticket->queue->partition->priority_tier, ticket->rank,
				      ticket - ticket->job->tickets};
}

int place_compare(const struct place_in_line *a, const struct place_in_line *b)
{
	if (a->tier != b->tier)
		return a->tier > b->tier ? -1 : 1;
	return rank_compare(&a->rank, &b->rank)
		       ?: (a->choice > b->choice) - (a->choice < b->choice);
}

bool ticket_precedes(const struct ticket *a, const struct ticket *b)
{
	uint32_t first = a->queue->partition->priority_tier,
		 second = b->queue->partition->priority_tier;

	if (first != second)
		return first > second;
	return (compare(a, b) ?: (a->job == b->job && a < b ? -1 : 1)) < 0;
}

struct ticket *ticket_next(struct ticket *ticket)
{
	return RB_NEXT(tickets, NULL, ticket);
}

uint32_t queue_line_count(const struct core *core, const struct queue *queue)
{
	return queue->sidings ? LINE_FIRST_LICENSE + core->licenses.count : 1;
}

static struct tickets *line_of(const struct queue *queue, uint32_t line)
{
	return line == LINE_MAIN ? (struct tickets *)&queue->tickets : &queue->sidings[line - 1];
}

struct ticket *queue_first(const struct queue *queue, uint32_t line)
{
	if (line == LINE_MAIN)
		return queue->head;
	return queue->sidings ? RB_MIN(tickets, line_of(queue, line)) : NULL;
}

static struct ticket *first_after(const struct queue *queue, uint32_t line,
				  const struct place_in_line *place)
{
	if (!place || queue->partition->priority_tier < place->tier)
		return queue_first(queue, line);
	if (queue->partition->priority_tier > place->tier)
		return NULL;
	struct ticket *ticket =
		RB_NFIND(tickets, line_of(queue, line), &(struct ticket){.rank = place->rank});

	if (ticket && rank_compare(&ticket->rank, &place->rank) == 0 &&
	    ticket_place(ticket).choice <= place->choice)
		return ticket_next(ticket);
	return ticket;
}

struct ticket *tickets_first_after(const struct core *core, const struct place_in_line *place)
{
	struct ticket *first = NULL;

	FOR_EACH_QUEUE(queue, core) {
		for (uint32_t line = 0; line < queue_line_count(core, queue); line++) {
			struct ticket *ticket = first_after(queue, line, place);

			if (ticket && (!first || ticket_precedes(ticket, first)))
				first = ticket;
		}
	}
	return first;
}

static void join(struct ticket *ticket, uint32_t line)
{
	struct queue *queue = ticket->queue;

	ticket->is_queued = true;
	ticket->line = line;
	RB_INSERT(tickets, line_of(queue, line), ticket);
	if (line == LINE_MAIN && (!queue->head || compare(ticket, queue->head) < 0))
		queue->head = ticket;
}

static void leave(struct ticket *ticket)
{
	struct queue *queue = ticket->queue;

	if (queue->head == ticket)
		queue->head = ticket_next(ticket);
	RB_REMOVE(tickets, line_of(queue, ticket->line), ticket);
	ticket->line = LINE_MAIN;
	ticket->is_queued = false;
}

static void change_line(const struct core *core, struct ticket *ticket, uint32_t line)
{
	struct queue *queue = ticket->queue;

	if (!queue->sidings)
		queue->sidings = xcalloc(core->licenses.count + 1, sizeof(*queue->sidings));
	if (queue->blocker == ticket)
		queue->blocker = NULL;
	leave(ticket);
	join(ticket, line);
}

void tickets_enqueue(const struct core *core, struct job *job)
{
	for (struct ticket *ticket = job->tickets; ticket < job->tickets + job->ticket_count;
	     ticket++) {
		struct rank rank = job_rank(core, job, ticket->queue);
		uint32_t line = ticket->line;

		if (ticket->is_queued && rank_compare(&rank, &ticket->rank) == 0)
			continue;
		if (ticket->is_queued) {
			ticket->queue->has_left_plan = true;
			leave(ticket);
		}
		ticket->rank = rank;
		if (!ticket->excess)
			join(ticket, line);
	}
}

void ticket_withdraw(struct ticket *ticket)
{
	struct queue *queue = ticket->queue;

	if (!ticket->is_queued)
		return;
	if (queue->blocker == ticket)
		queue->blocker = NULL;
	queue->has_left_plan |= ticket->planned != PLAN_NOT_YET;
	ticket->planned = PLAN_NOT_YET;
	leave(ticket);
}

/* What is free is kept for those that have waited longer, or a large want would never be met. */
static bool is_spoken_for(const void *ticket, uint32_t license)
{
	const struct ticket *first =
		queue_first(((const struct ticket *)ticket)->queue, LINE_FIRST_LICENSE + license);

	return first && compare(first, ticket) < 0;
}

bool ticket_lacks_license(const struct core *core, const struct ticket *ticket,
			  struct license_want *want)
{
	const Yh__Terms *terms = job_terms(ticket->job);

	return terms->licenses &&
	       licenses_lacking(core, ticket->job, terms->licenses,
				terms->reservation ? NULL : is_spoken_for, ticket, want);
}

bool ticket_stand_aside(const struct core *core, struct ticket *ticket)
{
	struct license_want want;

	if (job_terms(ticket->job)->reservation) {
		change_line(core, ticket, LINE_RESERVATIONS);
		return true;
	}
	if (!ticket_lacks_license(core, ticket, &want))
		return false;
	ticket->license_count = want.count;
	change_line(core, ticket, LINE_FIRST_LICENSE + want.license);
	return true;
}

bool ticket_mind_reservations(const struct core *core, struct ticket *ticket)
{
	bool stands_aside =
		job_terms(ticket->job)->reservation || reservations_hinder(core, ticket->job);

	if (stands_aside != (ticket->line == LINE_RESERVATIONS))
		change_line(core, ticket, stands_aside ? LINE_RESERVATIONS : LINE_MAIN);
	return stands_aside;
}

struct ticket *queue_find_recalled(const struct core *core, const struct queue *queue)
{
	struct ticket *foremost = queue->head;

	for (uint32_t license = 0; queue->sidings && license < core->licenses.count; license++) {
		struct ticket *first = queue_first(queue, LINE_FIRST_LICENSE + license);

		if (first && first->license_count <= licenses_free(core, first->job, license) &&
		    (!foremost || compare(first, foremost) < 0))
			foremost = first;
	}
	return foremost == queue->head ? NULL : foremost;
}

void ticket_recall(const struct core *core, struct ticket *ticket)
{
	change_line(core, ticket, LINE_MAIN);
}

void tickets_withdraw(struct job *job)
{
	for (uint32_t i = 0; i < job->ticket_count; i++)
		ticket_withdraw(&job->tickets[i]);
}

void tickets_release(struct job *job)
{
	tickets_withdraw(job);
	free(TAKE(job->tickets));
	job->ticket_count = 0;
}

void job_reconsider(struct core *core, struct job *job)
{
	if (job->state != YH__JOB_STATE__JOB_PENDING || job->list == &core->unsettled)
		return;
	tickets_withdraw(job);
	job_move(job, &core->unsettled);
}
