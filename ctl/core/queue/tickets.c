/* The order of each partition's queue: by priority, and then by age. */
#include "ctl/core/batch/array.h"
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
	return compare(a, b) < 0;
}

void tickets_enqueue(struct job *job)
{
	for (struct ticket *ticket = job->tickets; ticket < job->tickets + job->ticket_count;
	     ticket++) {
		struct queue *queue = ticket->queue;

		if (ticket->is_queued)
			continue;
		ticket->is_queued = true;
		ticket->priority = job_priority(job);
		ticket->seniority = job_seniority(job);
		RB_INSERT(tickets, &queue->tickets, ticket);
		if (!queue->head || ticket_precedes(ticket, queue->head))
			queue->head = ticket;
	}
}

void ticket_withdraw(struct ticket *ticket)
{
	struct queue *queue = ticket->queue;

	if (!ticket->is_queued)
		return;
	if (queue->head == ticket)
		queue->head = RB_NEXT(tickets, &queue->tickets, ticket);
	if (queue->blocker == ticket)
		queue->blocker = NULL;
	RB_REMOVE(tickets, &queue->tickets, ticket);
	ticket->is_queued = false;
}

static void withdraw_all(struct job *job)
{
	for (uint32_t i = 0; i < job->ticket_count; i++)
		ticket_withdraw(&job->tickets[i]);
}

void tickets_release(struct job *job)
{
	withdraw_all(job);
	free(TAKE(job->tickets));
	job->ticket_count = 0;
}

void job_reconsider(struct core *core, struct job *job)
{
	if (job->state != YH__JOB_STATE__JOB_PENDING || job->list == &core->unsettled)
		return;
	withdraw_all(job);
	job_move(job, &core->unsettled);
}
