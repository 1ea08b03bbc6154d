/* The loop's operations on io_uring: one system call submits a turn's work and waits. */
#include <liburing.h>
#include <string.h>

#include "base/io/backend.h"
#include "base/log.h"

/* Small, since every supervisor has a ring. A full queue is flushed, and no completion is lost. */
enum { RING_ENTRIES = 64 };

#ifndef IORING_FEAT_NO_IOWAIT
#define IORING_FEAT_NO_IOWAIT (1U << 17)
#define IORING_ENTER_NO_IOWAIT (1U << 7)
#endif

struct uring {
	struct backend backend;
	struct io_uring ring;
};

static struct uring *uring_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct uring, backend);
}

static void check_entered(int result)
{
	if (result >= 0 || result == -ETIME || result == -EINTR || result == -EBUSY ||
	    result == -EAGAIN)
		return;
	log_error("io_uring has failed: %s", strerror(-result));
	abort();
}

static struct io_uring_sqe *next_entry(struct uring *uring)
{
	struct io_uring_sqe *entry;

	while (!(entry = io_uring_get_sqe(&uring->ring)))
		check_entered(io_uring_submit(&uring->ring));
	return entry;
}

static void submit(struct uring *uring, struct loop_op *op)
{
	struct io_uring_sqe *entry = next_entry(uring);

	if (op->polling || op->kind == OP_READABLE || op->kind == OP_WRITABLE)
		io_uring_prep_poll_add(entry, op->fd, op_writes(op) ? POLLOUT : POLLIN);
	else if (op->kind == OP_RECEIVE)
		io_uring_prep_recv(entry, op->fd, op->data, op->size, 0);
	else if (op->kind == OP_SEND)
		io_uring_prep_send(entry, op->fd, op->data, op->size, MSG_NOSIGNAL);
	else
		io_uring_prep_accept(entry, op->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	io_uring_sqe_set_data(entry, op);
}

static void complete(struct uring *uring, struct loop_op *op, int result)
{
	/* Some kernels will not wait on a non-blocking socket: poll it, then try again. */
	bool unfinished = op->polling ? result >= 0 : result == -EAGAIN;

	if (!unfinished) {
		backend_finish(&uring->backend, op, result);
	} else if (op->state == OP_CANCELLING) {
		backend_finish(&uring->backend, op, -ECANCELED);
	} else {
		op->polling = !op->polling;
		submit(uring, op);
	}
}

static void reap(struct uring *uring)
{
	struct io_uring_cqe *completion;

	while (io_uring_peek_cqe(&uring->ring, &completion) == 0) {
		struct loop_op *op = io_uring_cqe_get_data(completion);
		int result = completion->res;

		io_uring_cqe_seen(&uring->ring, completion);
		if (op)
			complete(uring, op, result);
	}
}

static void uring_start(struct backend *backend, struct loop_op *op)
{
	submit(uring_of(backend), op);
}

/* liburing 2.3 cannot pass this flag, so hand the kernel the queue's tail ourselves. */
static int submit_and_wait(struct io_uring *ring, const struct __kernel_timespec *limit)
{
	struct io_uring_getevents_arg argument = {.ts = (uintptr_t)limit};
	unsigned flags = IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG | IORING_ENTER_NO_IOWAIT;

	ring->sq.sqe_head = ring->sq.sqe_tail;
	io_uring_smp_store_release(ring->sq.ktail, ring->sq.sqe_tail);
	return io_uring_enter2(ring->ring_fd, io_uring_sq_ready(ring), 1, flags,
			       (sigset_t *)&argument, sizeof(argument));
}

/*
 * Before Linux 6.15, a process that sleeps in its ring counts as waiting for a disk, and an idle
 * daemon would show as a CPU stuck in iowait. Sleeping on the ring's descriptor does not count.
 */
static int submit_and_poll(struct io_uring *ring, const struct __kernel_timespec *limit)
{
	struct timespec copy = {limit ? limit->tv_sec : 0, limit ? limit->tv_nsec : 0};
	int result = io_uring_submit(ring);

	if (result >= 0 && !io_uring_cq_ready(ring))
		ppoll(&(struct pollfd){.fd = ring->ring_fd, .events = POLLIN}, 1,
		      limit ? &copy : NULL, NULL);
	return result;
}

static void uring_wait(struct backend *backend, int64_t timeout)
{
	struct uring *uring = uring_of(backend);
	struct io_uring *ring = &uring->ring;
	struct __kernel_timespec limit = {timeout / SECOND, timeout % SECOND * 1000};

	if (timeout == 0)
		check_entered(io_uring_submit_and_get_events(ring));
	else if (ring->features & IORING_FEAT_NO_IOWAIT)
		check_entered(submit_and_wait(ring, timeout < 0 ? NULL : &limit));
	else
		check_entered(submit_and_poll(ring, timeout < 0 ? NULL : &limit));
	reap(uring);
}

static void uring_cancel(struct backend *backend, struct loop_op *op)
{
	struct io_uring_sqe *entry = next_entry(uring_of(backend));

	io_uring_prep_cancel(entry, op, 0);
	io_uring_sqe_set_data(entry, NULL);
	op->state = OP_CANCELLING;
	while (op->state == OP_CANCELLING)
		uring_wait(backend, -1);
}

static void uring_destroy(struct backend *backend)
{
	struct uring *uring = uring_of(backend);

	io_uring_queue_exit(&uring->ring);
	free(uring);
}

static int open_ring(struct io_uring *ring, unsigned flags, unsigned features)
{
	struct io_uring_params parameters = {.flags = flags};
	int result = io_uring_queue_init_params(RING_ENTRIES, ring, &parameters);

	if (result == 0 && (parameters.features & features) != features) {
		io_uring_queue_exit(ring);
		return -EOPNOTSUPP;
	}
	return result;
}

int uring_create(struct backend **backend, struct error *error)
{
	AUTO_FREE struct uring *uring = NEW(struct uring);
	/* Deferred work runs only while we sleep in the ring, so it goes with being able to. */
	int result = open_ring(&uring->ring,
			       IORING_SETUP_SUBMIT_ALL | IORING_SETUP_SINGLE_ISSUER |
				       IORING_SETUP_DEFER_TASKRUN,
			       IORING_FEAT_NO_IOWAIT);

	if (result == -EINVAL || result == -EOPNOTSUPP)
		result = open_ring(&uring->ring, 0,
				   IORING_FEAT_NODROP | IORING_FEAT_FAST_POLL |
					   IORING_FEAT_NATIVE_WORKERS);
	if (result < 0)
		return FAIL(error, -result, "cannot set up io_uring: %s", strerror(-result));
	uring->backend = (struct backend){
		.name = "io_uring",
		.start = uring_start,
		.cancel = uring_cancel,
		.wait = uring_wait,
		.destroy = uring_destroy,
	};
	*backend = &TAKE(uring)->backend;
	return 0;
}
