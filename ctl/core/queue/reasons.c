/* Why a job that nothing bars outright has not started. */
#include "ctl/core/het/job.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

#define NO_REASON YH__STORE__REASON__NONE

/* A partition that it needs and in which nothing starts, or NULL. */
static const struct conf_partition *find_halted(const struct ticket *ticket)
{
	const struct queue *queue =
		(ticket->job->components ? het_find_halted(ticket->job) : NULL) ?: ticket->queue;

	return queue_is_scheduled(queue) ? NULL : queue->partition;
}

static bool fits_in_turn(const struct core *core, const struct ticket *ticket)
{
	AUTO_SELECTION struct selection selection = {0};
	AUTO_PARTING struct parting parting = {0};

	if (ticket->job->components)
		return het_fit(core, ticket->job, OUTLOOK_IN_TURN, &parting);
	/* Admission has shown that it fits while all is as configured. */
	return ticket->queue->is_intact || job_fit(core, ticket->job, OUTLOOK_IN_TURN, &selection);
}

static Yh__Store__Reason find_stranding(const struct core *core, const struct ticket *ticket)
{
	const struct conf_partition *halted = find_halted(ticket);

	if (halted)
		return halted->state == PARTITION_DOWN ? YH__STORE__REASON__PARTITION_DOWN
						       : YH__STORE__REASON__PARTITION_INACTIVE;
	if (ticket->excess)
		return ticket->excess;
	return fits_in_turn(core, ticket) ? NO_REASON : YH__STORE__REASON__REQ_NODE_NOT_AVAIL;
}

bool ticket_is_stranded(const struct core *core, const struct ticket *ticket)
{
	return find_stranding(core, ticket) != NO_REASON;
}

static char *describe_stranding(const struct core *core, const struct ticket *ticket,
				Yh__Store__Reason reason)
{
	if (reason == YH__STORE__REASON__REQ_NODE_NOT_AVAIL)
		return ticket->job->components ? het_explain_unavailable(core, ticket->job)
					       : job_explain_unavailable(core, ticket->job);
	if (reason == ticket->excess)
		return job_explain_excess(ticket->job);
	return xasprintf("Partition %s is %s", find_halted(ticket)->name,
			 reason == YH__STORE__REASON__PARTITION_DOWN ? "down" : "inactive");
}

bool ticket_is_yielding(const struct core *core, const struct ticket *ticket)
{
	if (ticket->job->components)
		return !het_is_foremost(ticket->job);
	return ticket_fits_but_for_liens(core, ticket);
}

Yh__Store__Reason ticket_judge(const struct core *core, const struct ticket *ticket, char **why)
{
	Yh__Store__Reason stranding = find_stranding(core, ticket);

	if (stranding) {
		*why = describe_stranding(core, ticket, stranding);
		return stranding;
	}
	if (reservations_hinder(core, ticket->job)) {
		*why = reservations_explain(core, ticket->job);
		return YH__STORE__REASON__RESERVATION;
	}
	if (ticket->line == LINE_RESERVATIONS)
		return ticket_lacks_license(core, ticket, &(struct license_want){0})
			       ? YH__STORE__REASON__LICENSES
			       : YH__STORE__REASON__RESOURCES;
	if (ticket->line != LINE_MAIN)
		return YH__STORE__REASON__LICENSES;
	return ticket == ticket->queue->head && !ticket_is_yielding(core, ticket)
		       ? YH__STORE__REASON__RESOURCES
		       : YH__STORE__REASON__PRIORITY;
}

static int hope_in(Yh__Store__Reason reason)
{
	switch (reason) {
	case YH__STORE__REASON__RESOURCES:
		return 4;
	case YH__STORE__REASON__LICENSES:
		return 3;
	case YH__STORE__REASON__PRIORITY:
		return 2;
	default:
		return reason != NO_REASON;
	}
}

uint32_t job_examine(struct core *core, struct job *job)
{
	Yh__Store__Reason best = NO_REASON;
	AUTO_FREE char *best_why = NULL;
	struct list *list = &core->queued;
	uint32_t cost = 0;

	/* What stranded it in some partition may have passed. */
	tickets_enqueue(core, job);
	job_prioritize(core, job);
	for (struct ticket *ticket = job->tickets; ticket < job->tickets + job->ticket_count;
	     ticket++) {
		struct queue *queue = ticket->queue;
		AUTO_FREE char *why = NULL;

		job_adapt(core, job, queue);
		if (ticket->is_queued)
			ticket_mind_reservations(core, ticket);
		Yh__Store__Reason reason = ticket_judge(core, ticket, &why);

		cost += queue->is_intact && !core->reservations->count ? 0 : queue->node_count;
		if (ticket == queue->head)
			queue->is_yielding = reason == YH__STORE__REASON__PRIORITY;
		if (why && reason != YH__STORE__REASON__RESERVATION)
			ticket_withdraw(ticket);
		if (!ticket->is_queued)
			list = &core->stranded;
		if (hope_in(reason) > hope_in(best)) {
			best = reason;
			free(best_why);
			best_why = TAKE(why);
		}
	}
	job->node_era = core->node_era;
	job_move(job, list);
	job_keep_waiting(core, job, best, best_why);
	return cost;
}
