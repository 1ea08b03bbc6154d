/*
 * The scheduling pass: strictly in order within each partition, and the foremost job first between
 * them. A job that waits for resources holds back those behind it. One that waits for a node or a
 * partition that is out of service is stranded: it leaves that queue until something comes back.
 *
 * The pass is never more work than an event calls for. A new job costs one look, and freed
 * resources one at the head of each queue. Only a node's coming or going has it look at every job.
 */
#include "ctl/core/batch/split.h"
#include "ctl/core/het/job.h"
#include "ctl/core/job/job.h"
#include "ctl/core/queue/queue.h"

/* A slice's work, counted in nodes that may be looked at: a millisecond at the most. */
enum { SLICE = 64 * 1024, COST_OF_JOB = 256 };

bool queue_is_scheduled(const struct queue *queue)
{
	return queue->partition->state == PARTITION_UP ||
	       queue->partition->state == PARTITION_DRAIN;
}

static void want_reason(struct core *core, struct job *job)
{
	if (job->list != &core->unexamined)
		job_move(job, &core->unexamined);
}

static void try_head(struct core *core, struct queue *queue)
{
	AUTO_SELECTION struct selection selection = {0};
	struct ticket *head = queue->head;
	struct job *job = head->job;

	if (job_is_throttled(job)) {
		job_reconsider(core, job);
		return;
	}
	job_adapt(core, job, queue);
	if (job->components && het_try_to_start(core, job))
		return;
	if (!job->components && queue_is_scheduled(queue) &&
	    job_fit(core, job, OUTLOOK_NOW, &selection)) {
		job_start(core, array_take_first(core, job), &selection);
		return;
	}
	if (queue->blocker != head) {
		if (queue->blocker)
			want_reason(core, queue->blocker->job);
		want_reason(core, job);
	}
	queue->blocker = head;
	queue->is_worth_retrying = false;
}

/* Why a job waits in the partition that it is adapted to. The caller frees *why. */
static Yh__Store__Reason judge(const struct core *core, const struct ticket *ticket, char **why)
{
	const struct job *job = ticket->job;
	const struct queue *queue =
		(job->components ? het_find_halted(job) : NULL) ?: ticket->queue;
	const struct conf_partition *partition = queue->partition;
	AUTO_SELECTION struct selection selection = {0};

	if (!queue_is_scheduled(queue)) {
		bool is_down = partition->state == PARTITION_DOWN;

		*why = xasprintf("Partition %s is %s", partition->name,
				 is_down ? "down" : "inactive");
		return is_down ? YH__STORE__REASON__PARTITION_DOWN
			       : YH__STORE__REASON__PARTITION_INACTIVE;
	}
	if (job->components)
		return het_judge(core, job, why);
	if (!job_fit(core, ticket->job, OUTLOOK_IN_TURN, &selection)) {
		*why = job_explain_unavailable(core, ticket->job);
		return YH__STORE__REASON__REQ_NODE_NOT_AVAIL;
	}
	return ticket == ticket->queue->head ? YH__STORE__REASON__RESOURCES
					     : YH__STORE__REASON__PRIORITY;
}

/* Gives it the most hopeful of its partitions' reasons, and returns the cost. */
static uint32_t examine(struct core *core, struct job *job)
{
	Yh__Store__Reason best = YH__STORE__REASON__NONE;
	AUTO_FREE char *best_why = NULL;
	struct list *list = &core->queued;
	uint32_t cost = 0;

	for (struct ticket *ticket = job->tickets; ticket < job->tickets + job->ticket_count;
	     ticket++) {
		AUTO_FREE char *why = NULL;

		job_adapt(core, job, ticket->queue);
		Yh__Store__Reason reason = judge(core, ticket, &why);

		cost += ticket->queue->node_count;
		if (why) {
			ticket_withdraw(ticket);
			list = &core->stranded;
		}
		if (!best || (!why && best != YH__STORE__REASON__RESOURCES)) {
			best = reason;
			free(best_why);
			best_why = TAKE(why);
		}
	}
	job_move(job, list);
	job_keep_waiting(core, job, best, best_why);
	return cost;
}

static void take_in_changes(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->partition_count; i++)
		core->queues[i].is_worth_retrying = true;
	if (core->nodes_changed) {
		LIST_FOR_EACH(struct job, job, &core->queued, item)
			job_move(job, &core->unexamined);
		LIST_FOR_EACH(struct job, job, &core->stranded, item)
			job_reconsider(core, job);
		/* One of these may be stranded in one partition, and queued in another. */
		LIST_FOR_EACH(struct job, job, &core->unexamined, item)
			tickets_enqueue(job);
	}
	core->freed = core->nodes_changed = false;
}

/* Of the queues whose head may be able to start, the one with the foremost; or NULL. */
static struct queue *next_queue(const struct core *core)
{
	struct queue *foremost = NULL;

	for (uint32_t i = 0; i < core->conf->partition_count; i++) {
		struct queue *queue = &core->queues[i];

		if (queue->head && (queue->head != queue->blocker || queue->is_worth_retrying) &&
		    (!foremost || ticket_precedes(queue->head, foremost->head)))
			foremost = queue;
	}
	return foremost;
}

/* Does the most pressing thing and returns its cost, or 0 if there is nothing to do. */
static uint32_t take_turn(struct core *core)
{
	struct job *job = LIST_FIRST_OF(&core->unsettled, struct job, item);

	if (job) {
		job_settle(core, job);
		return COST_OF_JOB;
	}
	struct queue *queue = next_queue(core);

	if (queue) {
		try_head(core, queue);
		return COST_OF_JOB + queue->node_count;
	}
	job = LIST_FIRST_OF(&core->unexamined, struct job, item);
	return job ? COST_OF_JOB + examine(core, job) : 0;
}

void schedule_run(struct core *core)
{
	if (core->freed || core->nodes_changed)
		take_in_changes(core);
	for (uint32_t spent = 0, cost = 1; cost && spent < SLICE; spent += cost)
		cost = take_turn(core);
}

bool schedule_has_work(const struct core *core)
{
	return core->freed || core->nodes_changed || !list_is_empty(&core->unsettled) ||
	       !list_is_empty(&core->unexamined) || next_queue(core);
}
