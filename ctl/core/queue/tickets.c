/*
 * The order of each partition's queue: by priority, and then by age. A job that lacks a licence
 * waits on that licence's siding, in the same order, so that a licence's return wakes one job.
 */
#include "ctl/core/batch/array.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"

/* The record with an array's own id keeps its last tasks, so it goes after the others. */
static uint32_t place_among_equals(const struct ticket *ticket)
{
	return ticket->job->id == ticket->seniority ? UINT32_MAX : ticket->job->id;
}

static int compare(const struct ticket *a, const struct ticket *b)
{
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	if (a->seniority != b->seniority)
		return a->seniority < b->seniority ? -1 : 1;
	uint32_t first = place_among_equals(a), second = place_among_equals(b);

	return (first > second) - (first < second);
}

RB_GENERATE_INTERNAL(tickets, ticket, links, compare, UNUSED static) /* NOLINT */

bool ticket_precedes(const struct ticket *a, const struct ticket *b)
{
	uint32_t first = a->queue->partition->priority_tier,
		 second = b->queue->partition->priority_tier;

	if (first != second)
		return first > second;
	/* A job prefers its partitions in the order in which it has named them. */
	return a->job == b->job ? a < b : compare(a, b) < 0;
}

struct ticket *ticket_next(struct ticket *ticket)
{
	return RB_NEXT(tickets, NULL, ticket);
}

static void enqueue(struct ticket *ticket)
{
	struct queue *queue = ticket->queue;

	ticket->is_queued = true;
	RB_INSERT(tickets, &queue->tickets, ticket);
	if (!queue->head || ticket_precedes(ticket, queue->head))
		queue->head = ticket;
}

void tickets_enqueue(struct job *job)
{
	for (struct ticket *ticket = job->tickets; ticket < job->tickets + job->ticket_count;
	     ticket++) {
		if (ticket->is_queued)
			continue;
		ticket->priority = job_priority(job);
		ticket->seniority = job_seniority(job);
		if (!ticket->excess)
			enqueue(ticket);
	}
}

void ticket_withdraw(struct ticket *ticket)
{
	struct queue *queue = ticket->queue;

	if (!ticket->is_queued)
		return;
	if (queue->head == ticket)
		queue->head = ticket_next(ticket);
	if (queue->blocker == ticket)
		queue->blocker = NULL;
	RB_REMOVE(tickets, ticket->siding ? &queue->sidings[ticket->siding - 1] : &queue->tickets,
		  ticket);
	ticket->siding = 0;
	ticket->is_queued = false;
}

static struct ticket *first_on_siding(const struct queue *queue, uint32_t license)
{
	return queue->sidings ? RB_MIN(tickets, &queue->sidings[license]) : NULL;
}

/* What is free is kept for those that have waited longer, or a large want would never be met. */
static bool is_spoken_for(const void *ticket, uint32_t license)
{
	const struct ticket *first =
		first_on_siding(((const struct ticket *)ticket)->queue, license);

	return first && compare(first, ticket) < 0;
}

bool ticket_lacks_license(const struct core *core, const struct ticket *ticket,
			  struct license_want *want)
{
	return licenses_lacking(core, job_terms(ticket->job)->licenses, is_spoken_for, ticket,
				want);
}

bool ticket_stand_aside(const struct core *core, struct ticket *ticket)
{
	struct queue *queue = ticket->queue;
	struct license_want want;

	if (!ticket_lacks_license(core, ticket, &want))
		return false;
	ticket_withdraw(ticket);
	if (!queue->sidings)
		queue->sidings = xcalloc(core->licenses.count, sizeof(*queue->sidings));
	ticket->is_queued = true;
	ticket->siding = want.license + 1;
	ticket->license_count = want.count;
	RB_INSERT(tickets, &queue->sidings[want.license], ticket);
	return true;
}

struct ticket *queue_find_recalled(const struct core *core, const struct queue *queue)
{
	struct ticket *foremost = queue->head;

	for (uint32_t license = 0; queue->sidings && license < core->licenses.count; license++) {
		struct ticket *first = first_on_siding(queue, license);

		if (first && first->license_count <= licenses_free(core, license) &&
		    (!foremost || compare(first, foremost) < 0))
			foremost = first;
	}
	return foremost == queue->head ? NULL : foremost;
}

void ticket_recall(struct ticket *ticket)
{
	ticket_withdraw(ticket);
	enqueue(ticket);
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
