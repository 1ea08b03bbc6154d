/*
 * The event loop: one per process, on io_uring, or on epoll where io_uring is not to be had.
 *
 * Operations and timers are structs that their owners embed, zeroed, so starting one allocates
 * nothing. Each ends in one callback from loop_run, never from the call that started it. Every
 * descriptor is non-blocking, with at most one reading and one writing operation at a time, and
 * these are cancelled before it is closed.
 */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/list.h"

struct loop;

/* Takes io_uring if it can, unless YH_IO is "epoll". With YH_IO=io_uring it has no fallback. */
int loop_create(struct loop **created, struct error *error);
/* For a few operations, which would not repay the making of a ring: epoll, unless YH_IO is set. */
int loop_create_brief(struct loop **created, struct error *error);
/* For simulations: it has timers only, and its clock jumps to the next. */
struct loop *loop_create_simulated(void);
void loop_destroy(struct loop *loop);
DEFINE_AUTO(loop)

/* "io_uring" or "epoll". */
const char *loop_backend_name(const struct loop *loop);
/* Why io_uring was tried and is not in use, or NULL. */
const char *loop_fallback_reason(const struct loop *loop);

/* Runs until loop_stop, or until there is nothing to wait for. It may be run again. */
void loop_run(struct loop *loop);
void loop_stop(struct loop *loop);
/* Monotonic microseconds. */
int64_t loop_now(const struct loop *loop);

/* Hears how long each turn has taken, from the loop's waking to its waiting again. */
typedef void loop_turn_observer(void *owner, int64_t duration);
void loop_observe_turns(struct loop *loop, loop_turn_observer *observer, void *owner);

/* Frees memory after the current callbacks, so that an object can close itself from within one. */
void loop_free_later(struct loop *loop, void *memory);

struct loop_op;
/* `result` is what the system call returned, or a negative errno. */
typedef void loop_op_done(void *owner, int result);

/* Private to the loop. */
struct loop_op {
	struct list_item item;
	loop_op_done *done;
	void *owner, *data;
	uint32_t size;
	int fd, result;
	uint8_t kind, state;
	bool polling;
};

void loop_receive(struct loop *loop, struct loop_op *op, int socket, void *data, size_t size,
		  loop_op_done *done, void *owner);
void loop_send(struct loop *loop, struct loop_op *op, int socket, const void *data, size_t size,
	       loop_op_done *done, void *owner);
/* The new socket is non-blocking and closes on exec. */
void loop_accept(struct loop *loop, struct loop_op *op, int socket, loop_op_done *done,
		 void *owner);
/* For pipes and other descriptors that the owner reads or writes itself. */
void loop_await_readable(struct loop *loop, struct loop_op *op, int fd, loop_op_done *done,
			 void *owner);
void loop_await_writable(struct loop *loop, struct loop_op *op, int fd, loop_op_done *done,
			 void *owner);

bool loop_op_is_active(const struct loop_op *op);
/*
 * On return the kernel is done with the operation and its callback will not run. The result is
 * -ECANCELED, or the operation's own if it had just finished. It need not be active.
 */
int loop_cancel(struct loop *loop, struct loop_op *op);

typedef void loop_callback(void *owner);

/* Private to the loop. */
struct loop_timer {
	loop_callback *fire;
	void *owner;
	int64_t deadline;
	uint64_t order;
	size_t place;
};

/* Starts or restarts a timer. Even with no delay, a round of I/O comes first. */
void loop_timer_start(struct loop *loop, struct loop_timer *timer, int64_t delay,
		      loop_callback *fire, void *owner);
void loop_timer_stop(struct loop *loop, struct loop_timer *timer);
bool loop_timer_is_active(const struct loop_timer *timer);

/* Private to the loop. */
struct loop_chore {
	struct list_item item;
	loop_callback *run;
	void *owner;
	bool queued;
};

/* Runs a callback once, before the loop next waits: the place to act on a whole turn's events. */
void loop_defer(struct loop *loop, struct loop_chore *chore, loop_callback *run, void *owner);
void loop_undefer(struct loop *loop, struct loop_chore *chore);
