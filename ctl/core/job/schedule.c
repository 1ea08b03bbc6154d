/*
 * The scheduling pass: first come, first served within each partition, and the older job first
 * between them. A job that waits for resources holds back those behind it; one that waits for a
 * node that is DOWN or silent does not.
 *
 * The pass is never more work than an event calls for. A new job costs one look. Freed resources
 * send it back to the head of each queue, from where it goes only as far as the first job that
 * still has to wait. Only a node's coming or going has it look at every job again.
 */
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/support/text.h"

/* A slice's work, counted in nodes that may be looked at: a millisecond at the most. */
enum { SLICE = 64 * 1024, COST_OF_JOB = 256 };

/* Releases take milliseconds. A job that may be waiting only for one is not called queued yet. */
#define RELEASE_ALLOWANCE (250 * MILLISECOND)

void schedule_announce(struct core *core, struct job *job)
{
	job->announced = true;
	agenda_set(&core->agenda, &job->alarm, NEVER);
	journal_save(core, &job->record, CHANGES_URGENT);
	lease_notify(core, &job->lease);
}

static void keep_waiting(struct core *core, struct job *job, Yh__Store__Reason reason,
			 const char *why)
{
	bool is_news = text_replace(&job->why, why);
	bool releasing =
		!list_is_empty(&core->releases_due) || !list_is_empty(&core->releases_awaited);

	job->reason = reason;
	if (job->announced) {
		if (is_news)
			lease_notify(core, &job->lease);
	} else if (reason != YH__STORE__REASON__RESOURCES || !releasing) {
		schedule_announce(core, job);
	} else if (alarm_time(&job->alarm) == NEVER) {
		agenda_set(&core->agenda, &job->alarm, core->now.steady + RELEASE_ALLOWANCE);
	}
}

static bool try_to_start(struct core *core, struct job *job)
{
	AUTO_SELECTION struct selection selection = {0};
	bool fits = job_fit(core, job, OUTLOOK_NOW, &selection);

	if (fits)
		job_start(core, job, &selection);
	return fits;
}

static bool fits_in_turn(const struct core *core, const struct job *job)
{
	AUTO_SELECTION struct selection selection = {0};

	return job_fit(core, job, OUTLOOK_IN_TURN, &selection);
}

static void examine(struct core *core, struct queue *queue, struct job *job)
{
	const struct conf_partition *partition = queue->partition;
	AUTO_FREE char *why = NULL;

	if (partition->state == PARTITION_DOWN) {
		why = xasprintf("Partition %s is down", partition->name);
		keep_waiting(core, job, YH__STORE__REASON__PARTITION_DOWN, why);
		queue->blocked = true;
	} else if (partition->state == PARTITION_INACTIVE) {
		why = xasprintf("Partition %s is inactive", partition->name);
		keep_waiting(core, job, YH__STORE__REASON__PARTITION_INACTIVE, why);
		queue->blocked = true;
	} else if (!queue->blocked && try_to_start(core, job)) {
		return;
	} else if (!fits_in_turn(core, job)) {
		why = job_explain_unavailable(core, job);
		keep_waiting(core, job, YH__STORE__REASON__REQ_NODE_NOT_AVAIL, why);
	} else {
		keep_waiting(core, job,
			     queue->blocked ? YH__STORE__REASON__PRIORITY
					    : YH__STORE__REASON__RESOURCES,
			     NULL);
		queue->blocked = true;
	}
}

/* Deals with the job at the cursor, and returns the cost. */
static uint32_t step_cursor(struct core *core, struct queue *queue)
{
	struct job *job = queue->cursor;

	queue->cursor = LIST_ENTRY_OF(job->item.next, struct job, item);
	if (job == queue->unexamined)
		queue->unexamined = queue->cursor;
	else if (job->reason == YH__STORE__REASON__REQ_NODE_NOT_AVAIL)
		return 1;
	examine(core, queue, job);
	if (queue->blocked)
		queue->cursor = queue->unexamined;
	return COST_OF_JOB + queue->node_count;
}

static void rewind_queues(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->partition_count; i++) {
		struct queue *queue = &core->queues[i];

		queue->cursor = LIST_FIRST_OF(&queue->jobs, struct job, item);
		queue->blocked = false;
		if (core->nodes_changed)
			queue->unexamined = queue->cursor;
	}
	core->freed = core->nodes_changed = false;
}

/* The queue whose cursor is at the oldest job, or NULL if the pass is over. */
static struct queue *next_queue(const struct core *core)
{
	struct queue *oldest = NULL;

	for (uint32_t i = 0; i < core->conf->partition_count; i++) {
		struct queue *queue = &core->queues[i];

		if (queue->cursor &&
		    (!oldest || queue->cursor->record.key < oldest->cursor->record.key))
			oldest = queue;
	}
	return oldest;
}

void schedule_run(struct core *core)
{
	struct queue *queue;

	if (core->freed || core->nodes_changed)
		rewind_queues(core);
	for (uint32_t spent = 0; spent < SLICE && (queue = next_queue(core));)
		spent += step_cursor(core, queue);
}

bool schedule_has_work(const struct core *core)
{
	return core->freed || core->nodes_changed || next_queue(core);
}
