/*
 * The scheduling pass: strictly in order within each partition, and the foremost job first between
 * them. A job that waits for resources holds back those behind it, and leaves them to backfill. One
 * that waits for licences or reservations stands aside, and one that waits for a node or a
 * partition that is out of service is stranded: it leaves that queue until something comes back.
 *
 * The pass is never more work than an event calls for. A new job costs one look, and freed
 * resources one at the head of each queue. Only a node's coming or going has it look at every job,
 * and then in slices.
 */
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/het/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/preempt/preempt.h"
#include "ctl/core/queue/queue.h"

/* A slice's work, counted in nodes that may be looked at: a millisecond at the most. */
enum { SLICE = 64 * 1024, COST_OF_JOB = 256 };

static void want_reason(struct core *core, struct job *job)
{
	if (job->list != &core->unexamined)
		job_move(job, &core->unexamined);
}

/* The jobs that it has kept back may start now. */
static void lift_lien(struct core *core, struct queue *lienor)
{
	if (!lienor->lien)
		return;
	FOR_EACH_QUEUE(queue, core)
		if (queue != lienor && queue->head &&
		    bitmap_intersects(lienor->lien, queue->partition->nodes))
			queue->is_worth_retrying = true;
	bitmap_destroy(TAKE(lienor->lien));
}

/* Its head, which is adapted to it, cannot start. */
static void block(struct core *core, struct queue *queue)
{
	struct ticket *head = queue->head;

	queue->is_worth_retrying = false;
	if (queue->blocker == head) {
		if (queue->is_yielding != ticket_is_yielding(core, head))
			want_reason(core, head->job);
		return;
	}
	if (queue->blocker)
		want_reason(core, queue->blocker->job);
	want_reason(core, head->job);
	lift_lien(core, queue);
	queue->blocker = head;
	if (ticket_is_stranded(core, head))
		ticket_withdraw(head);
	else if (queue_is_overlapped(core, queue))
		queue->lien = head->job->components ? het_suitable_nodes(core, head->job)
						    : job_suitable_nodes(core, head->job);
}

/* Returns whether it has left the queue. */
static bool try_to_start(struct core *core, struct ticket *ticket, bool is_deferred)
{
	AUTO_SELECTION struct selection selection = {0};
	struct job *job = ticket->job;

	if (job->components) {
		if (is_deferred || !het_try_to_start(core, job))
			return false;
	} else if (!queue_is_scheduled(ticket->queue) ||
		   !(is_deferred ? ticket_fits_aside : ticket_fits_now)(core, ticket, &selection)) {
		return false;
	} else if (!limits_bar_selection(core, ticket, &selection)) {
		job = array_take_first(core, job);
		job_start(core, job, &selection);
	}
	plan_note_claim(core, &job->claim);
	core->plan_is_outdated |= core->contested && job_terms(job)->licenses;
	return true;
}

static void try_head(struct core *core, struct queue *queue)
{
	struct ticket *head = queue->head;
	struct job *job = head->job;

	if (job_is_throttled(job)) {
		job_reconsider(core, job);
		return;
	}
	job_adapt(core, job, queue);
	if (ticket_stand_aside(core, head)) {
		want_reason(core, job);
		return;
	}
	queue->is_deferred = ticket_must_defer(core, head);
	if (limits_bar(core, head) || try_to_start(core, head, queue->is_deferred))
		return;
	if (ticket_mind_reservations(core, head))
		want_reason(core, job);
	else if (!preempt_for(core, head) || !try_to_start(core, head, false))
		block(core, queue);
}

static void take_in_changes(struct core *core)
{
	preempt_resume_displaced(core);
	core->plan_is_outdated |= core->nodes_changed && core->contested;
	FOR_EACH_QUEUE(queue, core) {
		queue->is_worth_retrying = true;
		if (!core->nodes_changed)
			continue;
		queue_survey(core, queue);
		/* It is judged anew, with its lien, before any job behind it. */
		if (queue->blocker)
			want_reason(core, TAKE(queue->blocker)->job);
	}
	core->node_era += core->nodes_changed;
	core->freed = core->nodes_changed = false;
}

/* Jobs join these lists as they are examined, so the first is the least up to date. */
static struct job *first_outdated(const struct core *core, const struct list *list)
{
	struct job *job = LIST_FIRST_OF(list, struct job, item);

	return job && job->node_era != core->node_era ? job : NULL;
}

/* Sees to it that each queue's head is its foremost job, and that no lien outlasts its job. */
static void tidy_queues(struct core *core)
{
	FOR_EACH_QUEUE(queue, core) {
		struct ticket *recalled = queue_find_recalled(core, queue);

		if (recalled) {
			ticket_recall(core, recalled);
			want_reason(core, recalled->job);
		}
		if (!queue->blocker)
			lift_lien(core, queue);
	}
}

/* Of the queues whose head may be able to start, the one with the foremost; or NULL. */
static struct queue *next_queue(const struct core *core)
{
	struct queue *foremost = NULL;

	if (core->is_paused)
		return NULL;
	FOR_EACH_QUEUE(queue, core)
		if (queue->head && (queue->head != queue->blocker || queue->is_worth_retrying) &&
		    (!foremost || ticket_precedes(queue->head, foremost->head)))
			foremost = queue;
	return foremost;
}

/* Does the most pressing thing and returns its cost, or 0 if there is nothing to do. */
static uint32_t take_turn(struct core *core, bool *has_backfilled)
{
	struct job *job = first_outdated(core, &core->stranded);

	if (job)
		job_reconsider(core, job);
	job = LIST_FIRST_OF(&core->unsettled, struct job, item);
	if (job) {
		job_settle(core, job);
		return COST_OF_JOB;
	}
	if (limits_recall(core))
		return COST_OF_JOB;
	tidy_queues(core);
	struct queue *queue = next_queue(core);

	if (queue) {
		try_head(core, queue);
		return COST_OF_JOB + queue->node_count;
	}
	job = LIST_FIRST_OF(&core->unexamined, struct job, item)
		      ?: first_outdated(core, &core->queued);
	/* Backfill goes first, so that a job that it starts is never told that it waits. */
	if (job)
		backfill_invite(core, job);
	if (!*has_backfilled && backfill_next_deadline(core) <= core->now.steady) {
		*has_backfilled = true;
		return 1 + backfill_run(core, SLICE / 2);
	}
	return job ? COST_OF_JOB + job_examine(core, job) : 0;
}

static int64_t latest_end(const struct list *claims)
{
	int64_t latest = 0;

	LIST_FOR_EACH(struct claim, claim, claims, item)
		if (!claim->step && !claim->job->concluded)
			latest = MAX(latest, claim->job->ended);
	return latest;
}

/* Nothing starts while a job has been completing for less than CompleteWait (manual, §12.1.1). */
static bool must_pause(struct core *core)
{
	int64_t wait = core->conf->scheduling.complete_wait * SECOND;
	int64_t until =
		wait ? MAX(latest_end(&core->releases_due), latest_end(&core->releases_awaited)) +
				wait
		     : 0;

	if (until > core->now.wall)
		core_retry_by(core, until);
	return until > core->now.wall;
}

void schedule_run(struct core *core)
{
	bool has_backfilled = false;

	core->is_paused = must_pause(core);
	if (core->freed || core->nodes_changed)
		take_in_changes(core);
	for (uint32_t spent = 0, cost = 1; cost && spent < SLICE; spent += cost)
		cost = take_turn(core, &has_backfilled);
}

static bool has_work(const struct core *core)
{
	FOR_EACH_QUEUE(queue, core)
		if ((queue->lien && !queue->blocker) || queue_find_recalled(core, queue))
			return true;
	return core->freed || core->nodes_changed || !list_is_empty(&core->unsettled) ||
	       !list_is_empty(&core->policy->stirred) || !list_is_empty(&core->unexamined) ||
	       first_outdated(core, &core->stranded) || first_outdated(core, &core->queued) ||
	       next_queue(core);
}

int64_t schedule_next_deadline(const struct core *core)
{
	return has_work(core) ? core->now.steady : backfill_next_deadline(core);
}
