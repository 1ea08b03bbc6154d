/* The event loop. A turn runs the chores, waits, calls back finished operations, then timers. */
#include "base/io/loop.h"

#include <assert.h>
#include <string.h>

#include "base/io/backend.h"
#include "base/io/timers.h"

struct loop {
	struct backend *backend; /* NULL in a simulation */
	char *fallback_reason;
	size_t active_ops;
	struct timers timers;
	uint64_t timers_started;
	struct list chores;
	void **garbage;
	size_t garbage_count, garbage_capacity;
	int64_t simulated_now;
	bool stopping;
	loop_turn_observer *observer; /* or NULL */
	void *observer_owner;
};

static int choose_backend(struct loop *loop, bool is_brief, struct error *error)
{
	const char *wanted = getenv("YH_IO");
	struct error cause;

	if (!wanted || !*wanted) {
		if (is_brief)
			return epoll_backend_create(&loop->backend, error);
		if (uring_create(&loop->backend, &cause) == 0)
			return 0;
		loop->fallback_reason = xstrdup(cause.text);
		return epoll_backend_create(&loop->backend, error);
	}
	if (!strcasecmp(wanted, "io_uring"))
		return uring_create(&loop->backend, error);
	if (!strcasecmp(wanted, "epoll"))
		return epoll_backend_create(&loop->backend, error);
	return FAIL(error, EINVAL, "YH_IO is \"%s\": it must be io_uring or epoll", wanted);
}

static int create(struct loop **created, bool is_brief, struct error *error)
{
	AUTO(loop) loop = NEW(struct loop);
	int result = choose_backend(loop, is_brief, error);

	if (result == 0)
		*created = TAKE(loop);
	return result;
}

int loop_create(struct loop **created, struct error *error)
{
	return create(created, false, error);
}

int loop_create_brief(struct loop **created, struct error *error)
{
	return create(created, true, error);
}

struct loop *loop_create_simulated(void)
{
	return NEW(struct loop);
}

static void collect_garbage(struct loop *loop)
{
	while (loop->garbage_count)
		free(loop->garbage[--loop->garbage_count]);
}

void loop_destroy(struct loop *loop)
{
	if (!loop)
		return;
	if (loop->backend)
		loop->backend->destroy(loop->backend);
	collect_garbage(loop);
	free(loop->garbage);
	timers_release(&loop->timers);
	free(loop->fallback_reason);
	free(loop);
}

const char *loop_backend_name(const struct loop *loop)
{
	return loop->backend ? loop->backend->name : "simulated";
}

const char *loop_fallback_reason(const struct loop *loop)
{
	return loop->fallback_reason;
}

int64_t loop_now(const struct loop *loop)
{
	return loop->backend ? clock_monotonic() : loop->simulated_now;
}

void loop_observe_turns(struct loop *loop, loop_turn_observer *observer, void *owner)
{
	loop->observer = observer;
	loop->observer_owner = owner;
}

void loop_free_later(struct loop *loop, void *memory)
{
	RESERVE(loop->garbage, loop->garbage_capacity, loop->garbage_count + 1);
	loop->garbage[loop->garbage_count++] = memory;
}

static void start(struct loop *loop, struct loop_op *op, enum op_kind kind, int fd,
		  struct bytes bytes, loop_op_done *done, void *owner)
{
	assert(op->state == OP_IDLE && fd >= 0);
	*op = (struct loop_op){
		.kind = kind,
		.state = OP_STARTED,
		.fd = fd,
		.data = (void *)bytes.data,
		.size = MIN(bytes.size, INT32_MAX),
		.done = done,
		.owner = owner,
	};
	loop->active_ops++;
	loop->backend->start(loop->backend, op);
}

void loop_receive(struct loop *loop, struct loop_op *op, int socket, void *data, size_t size,
		  loop_op_done *done, void *owner)
{
	start(loop, op, OP_RECEIVE, socket, (struct bytes){data, size}, done, owner);
}

void loop_send(struct loop *loop, struct loop_op *op, int socket, const void *data, size_t size,
	       loop_op_done *done, void *owner)
{
	start(loop, op, OP_SEND, socket, (struct bytes){data, size}, done, owner);
}

void loop_accept(struct loop *loop, struct loop_op *op, int socket, loop_op_done *done, void *owner)
{
	start(loop, op, OP_ACCEPT, socket, (struct bytes){0}, done, owner);
}

void loop_await_readable(struct loop *loop, struct loop_op *op, int fd, loop_op_done *done,
			 void *owner)
{
	start(loop, op, OP_READABLE, fd, (struct bytes){0}, done, owner);
}

void loop_await_writable(struct loop *loop, struct loop_op *op, int fd, loop_op_done *done,
			 void *owner)
{
	start(loop, op, OP_WRITABLE, fd, (struct bytes){0}, done, owner);
}

bool loop_op_is_active(const struct loop_op *op)
{
	return op->state != OP_IDLE;
}

static int retire(struct loop *loop, struct loop_op *op)
{
	list_remove(&loop->backend->finished, &op->item);
	op->state = OP_IDLE;
	loop->active_ops--;
	return op->result;
}

int loop_cancel(struct loop *loop, struct loop_op *op)
{
	if (op->state == OP_IDLE)
		return -ECANCELED;
	if (op->state == OP_STARTED)
		loop->backend->cancel(loop->backend, op);
	return retire(loop, op);
}

void loop_timer_start(struct loop *loop, struct loop_timer *timer, int64_t delay,
		      loop_callback *fire, void *owner)
{
	loop_timer_stop(loop, timer);
	*timer = (struct loop_timer){
		.fire = fire,
		.owner = owner,
		.deadline = loop_now(loop) + MAX(delay, 0),
		.order = loop->timers_started++,
	};
	timers_add(&loop->timers, timer);
}

void loop_timer_stop(struct loop *loop, struct loop_timer *timer)
{
	if (timer->place)
		timers_remove(&loop->timers, timer);
}

bool loop_timer_is_active(const struct loop_timer *timer)
{
	return timer->place != 0;
}

void loop_defer(struct loop *loop, struct loop_chore *chore, loop_callback *run, void *owner)
{
	if (chore->queued)
		return;
	*chore = (struct loop_chore){.run = run, .owner = owner, .queued = true};
	list_append(&loop->chores, &chore->item);
}

void loop_undefer(struct loop *loop, struct loop_chore *chore)
{
	if (chore->queued)
		list_remove(&loop->chores, &chore->item);
	chore->queued = false;
}

static void run_chores(struct loop *loop)
{
	for (struct loop_chore *chore;
	     (chore = LIST_FIRST_OF(&loop->chores, struct loop_chore, item));) {
		loop_undefer(loop, chore);
		chore->run(chore->owner);
	}
}

static void await_events(struct loop *loop)
{
	const struct loop_timer *next = timers_first(&loop->timers);
	int64_t timeout = next ? MAX(next->deadline - loop_now(loop), 0) : -1;

	if (!loop->backend)
		loop->simulated_now += timeout;
	else
		loop->backend->wait(loop->backend,
				    list_is_empty(&loop->backend->finished) ? timeout : 0);
}

/* Those that finish meanwhile wait for the next turn, so that none can hog the loop. */
static void call_back(struct loop *loop)
{
	struct list *finished = &loop->backend->finished;
	size_t due = 0;

	for (const struct list_item *item = finished->first; item; item = item->next)
		due++;
	for (; due && !list_is_empty(finished); due--) {
		struct loop_op *op = LIST_FIRST_OF(finished, struct loop_op, item);

		op->done(op->owner, retire(loop, op));
	}
}

static void fire_timers(struct loop *loop, uint64_t started_before)
{
	int64_t now = loop_now(loop);

	for (struct loop_timer *timer; (timer = timers_first(&loop->timers));) {
		if (timer->deadline > now || timer->order >= started_before)
			break;
		timers_remove(&loop->timers, timer);
		timer->fire(timer->owner);
	}
}

void loop_run(struct loop *loop)
{
	for (int64_t woke = 0;;) {
		run_chores(loop);
		collect_garbage(loop);
		if (loop->stopping || (!loop->active_ops && !loop->timers.count))
			break;
		uint64_t started = loop->timers_started;

		if (loop->observer && woke)
			loop->observer(loop->observer_owner, loop_now(loop) - woke);
		await_events(loop);
		woke = loop->observer ? loop_now(loop) : 0;
		if (loop->backend)
			call_back(loop);
		fire_timers(loop, started);
	}
	loop->stopping = false;
}

void loop_stop(struct loop *loop)
{
	loop->stopping = true;
}
