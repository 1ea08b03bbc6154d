/*
 * Group commit. One batch at a time is with the worker: all that had changed when it was taken,
 * with the replies and orders that were due then. Meanwhile events go on changing the core, and
 * make up the next batch.
 */
#include "ctl/daemon/committer.h"

#include "base/io/worker.h"
#include "base/log.h"
#include "ctl/core/batch/withdraw.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/acct/archivist.h"
#include "ctl/daemon/batch/launcher.h"
#include "ctl/daemon/call.h"
#include "ctl/daemon/checkpoint/checkpoints.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/hooks.h"
#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/notice.h"
#include "ctl/daemon/runner.h"
#include "ctl/store/store.h"

/* How long changes that nobody waits for may look for a commit to ride with. */
#define LAZY_DELAY (2 * SECOND)
/* The same where only nodes' reports wait, so as not to hold up the next submission. */
#define REPORT_DELAY (3 * MILLISECOND)
#define RETRY_DELAY SECOND
/* A buffer that a burst has made larger than this is not kept. */
#define KEPT_CAPACITY MIB

struct committer {
	struct controller *controller;
	struct worker *worker;
	struct loop_timer wake, retry;
	int64_t wake_at, lazy_deadline, report_deadline;
	int64_t stored_key, taken_key; /* records below these are on disk, and in the batch */

	/* The batch. */
	bool busy;
	struct buffer changes;
	struct list replies;
	struct order **orders;
	size_t order_count, order_capacity;
	struct worker_task task;
	int result;
	int64_t duration;
	struct error error;
};

static void let_out(struct committer *committer)
{
	held_replies_send(&committer->replies);
	for (size_t i = 0; i < committer->order_count; i++) {
		struct order *order = committer->orders[i];

		if (order->kind == ORDER_PROLOG || order->kind == ORDER_EPILOG)
			hooks_run(committer->controller, order);
		else if (order->kind == ORDER_LAUNCH)
			launcher_send(committer->controller->launcher, order);
		else if (order->kind == ORDER_ERRAND)
			runner_send(committer->controller->runner, order);
		else
			courier_send(committer->controller->courier, order);
	}
	committer->order_count = 0;
}

static void commit(struct worker_task *task)
{
	struct committer *committer = CONTAINER_OF(task, struct committer, task);
	int64_t began = clock_monotonic();

	committer->result = store_commit(committer->controller->store,
					 buffer_bytes(&committer->changes), &committer->error);
	committer->duration = clock_monotonic() - began;
}

static void submit(void *owner)
{
	struct committer *committer = owner;

	worker_submit(committer->worker, &committer->task);
}

static void add_change(void *owner, int64_t key, const Yh__Store__Record *record)
{
	struct committer *committer = owner;

	store_add_change(&committer->changes, key, record);
}

static void take_changes(struct committer *committer)
{
	struct core *core = committer->controller->core;

	core_take_changes(core, add_change, committer);
	committer->taken_key = core->journal.next_key;
	archivist_note_taken(committer->controller->archivist);
}

/*
 * Nothing of the batch is on a disk that was full, so its submitters can be refused at once. The
 * ends of their jobs join it, so that no controller ever finds the one without the other.
 */
static void refuse_submissions(struct committer *committer)
{
	struct controller *controller = committer->controller;
	AUTO_RANGESET struct rangeset ids = {0};
	struct core *core = controller_core(controller);
	struct error refusal;
	struct notice notice;

	core_withdraw_submissions(core, committer->stored_key, &ids);
	if (!ids.count)
		return;
	take_changes(committer);
	while (core_next_notice(core, &notice))
		notice_hold(&notice);
	int result = controller_check_store(controller, &refusal);

	held_replies_refuse(&committer->replies, &ids, result, refusal.text);
	held_replies_refuse(&controller->held, &ids, result, refusal.text);
}

/* The core is ahead of the disk by this batch, so there is no way on but through it. */
static void on_failure(struct committer *committer)
{
	struct controller *controller = committer->controller;

	if (committer->result == -ESTALE) {
		loop_stop(controller->loop);
		return;
	}
	if (text_replace(&controller->store_trouble, committer->error.text))
		log_error("%s; refusing new jobs, and trying again", committer->error.text);
	if (committer->result == -ENOSPC)
		refuse_submissions(committer);
	loop_timer_start(controller->loop, &committer->retry, RETRY_DELAY, submit, committer);
}

static void on_committed(struct worker_task *task)
{
	struct committer *committer = CONTAINER_OF(task, struct committer, task);
	struct controller *controller = committer->controller;

	if (committer->result < 0) {
		on_failure(committer);
		return;
	}
	if (text_replace(&controller->store_trouble, NULL))
		log_info("the state is being saved again");
	histogram_add(&controller->meters->commit_times, committer->duration);
	histogram_add(&controller->meters->commit_sizes, buffer_size(&committer->changes));
	if (committer->changes.capacity > KEPT_CAPACITY)
		buffer_release(&committer->changes);
	buffer_clear(&committer->changes);
	committer->busy = false;
	committer->stored_key = committer->taken_key;
	let_out(committer);
	archivist_note_stored(controller->archivist);
	controller_core(controller);
}

static bool is_commit_due(struct committer *committer, const struct core *core)
{
	enum urgency urgency = core_changes(core);

	if (urgency == CHANGES_LAZY && committer->lazy_deadline == NEVER)
		committer->lazy_deadline = core->now.steady + LAZY_DELAY;
	return urgency == CHANGES_URGENT || core->now.steady >= committer->lazy_deadline;
}

static void take_effects(struct committer *committer, struct core *core)
{
	struct notice notice;

	while (core_next_notice(core, &notice))
		notice_hold(&notice);
	for (struct order *order; (order = core_next_order(core));) {
		RESERVE(committer->orders, committer->order_capacity, committer->order_count + 1);
		committer->orders[committer->order_count++] = order;
	}
}

static bool may_await_company(struct committer *committer, struct core *core)
{
	const struct list *held = &committer->controller->held;

	if (!held_replies_are_reports(held) || core->now.steady >= committer->report_deadline)
		return false;
	take_effects(committer, core);
	if (committer->order_count || !held_replies_are_reports(held))
		return false;
	committer->report_deadline =
		MIN(committer->report_deadline, core->now.steady + REPORT_DELAY);
	return true;
}

static void take_batch(struct committer *committer)
{
	struct controller *controller = committer->controller;
	struct core *core = controller->core;
	bool is_due = is_commit_due(committer, core);

	if (is_due && may_await_company(committer, core))
		return;
	committer->report_deadline = NEVER;
	if (is_due) {
		take_changes(committer);
		committer->lazy_deadline = NEVER;
		committer->busy = true;
		submit(committer);
	}
	take_effects(committer, core); /* credentials are signed here, while the disk works */
	committer->replies = controller->held;
	controller->held = (struct list){0};
	if (!committer->busy)
		let_out(committer);
}

static void on_wake(void *owner)
{
	struct committer *committer = owner;

	committer->wake_at = NEVER;
	controller_core(committer->controller);
}

static void plan_wake(struct committer *committer)
{
	struct loop *loop = committer->controller->loop;
	int64_t commit_at = committer->report_deadline == NEVER ? committer->lazy_deadline
								: committer->report_deadline;
	int64_t at = MIN(core_next_deadline(committer->controller->core), commit_at);

	if (at == committer->wake_at)
		return;
	committer->wake_at = at;
	if (at == NEVER)
		loop_timer_stop(loop, &committer->wake);
	else
		loop_timer_start(loop, &committer->wake, MAX(at - loop_now(loop), 0), on_wake,
				 committer);
}

static void log_remark(const char *line)
{
	log_info("%s", line);
}

/* Most turns have nothing to schedule, and would drown the figures of those that have. */
static void advance(struct controller *controller)
{
	struct core *core = controller->core;
	bool is_due = core_next_deadline(core) <= core->now.steady;

	core_advance(core);
	if (is_due)
		histogram_add(&controller->meters->passes, clock_monotonic() - core->now.steady);
}

static void end_turn(void *owner)
{
	struct controller *controller = owner;
	struct committer *committer = controller->committer;

	core_set_time(controller->core, instant_now());
	advance(controller);
	if (!committer->busy)
		take_batch(committer);
	checkpoints_review(controller->checkpoints);
	core_take_remarks(controller->core, log_remark);
	sched_log_write(&controller->sched_log, controller->core);
	plan_wake(committer);
}

struct committer *committer_create(struct controller *controller)
{
	struct committer *committer = NEW(struct committer);

	committer->controller = controller;
	committer->worker = worker_create(controller->loop);
	committer->task = (struct worker_task){.work = commit, .done = on_committed};
	committer->wake_at = committer->lazy_deadline = committer->report_deadline = NEVER;
	committer->stored_key = controller->core->journal.next_key;
	controller->launcher = launcher_create(controller, committer->worker);
	controller->checkpoints = checkpoints_create(controller, committer->worker);
	controller->archivist = archivist_create(controller, committer->worker);
	controller->end_turn = end_turn;
	return committer;
}

void committer_lend_thread(struct committer *committer, struct worker_task *task)
{
	worker_submit(committer->worker, task);
}

int committer_finish(struct committer *committer, struct error *error)
{
	struct controller *controller = committer->controller;

	launcher_halt(controller->launcher);
	worker_destroy(committer->worker);
	launcher_destroy(controller->launcher);
	/* A batch that failed is still there, and the rest goes after it. */
	take_changes(committer);
	archivist_destroy(controller->archivist);
	if (committer->result != -ESTALE && buffer_size(&committer->changes))
		commit(&committer->task);
	int result = committer->result < 0
			     ? FAIL(error, -committer->result, "%s", committer->error.text)
			     : 0;

	held_replies_drop(&committer->replies);
	held_replies_drop(&controller->held);
	for (size_t i = 0; i < committer->order_count; i++)
		order_destroy(committer->orders[i]);
	loop_timer_stop(controller->loop, &committer->wake);
	loop_timer_stop(controller->loop, &committer->retry);
	loop_undefer(controller->loop, &controller->turn);
	buffer_release(&committer->changes);
	free(committer->orders);
	free(committer);
	return result;
}
