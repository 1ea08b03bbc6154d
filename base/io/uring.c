/* The loop's operations on io_uring: one system call submits a turn's work and waits. */
#include <liburing.h>
#include <string.h>

#include "base/io/backend.h"
#include "base/log.h"

/* Small, since every supervisor has a ring. A full queue is flushed, and no completion is lost. */
enum {
	RING_ENTRIES = 64
};
#define NEEDED_FEATURES (IORING_FEAT_NODROP | IORING_FEAT_FAST_POLL | IORING_FEAT_EXT_ARG)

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

static void uring_wait(struct backend *backend, int64_t timeout)
{
	struct uring *uring = uring_of(backend);
	struct __kernel_timespec limit = {timeout / SECOND, timeout % SECOND * 1000};
	struct io_uring_cqe *first;

	if (timeout == 0)
		check_entered(io_uring_submit_and_get_events(&uring->ring));
	else if (timeout < 0)
		check_entered(io_uring_submit_and_wait(&uring->ring, 1));
	else
		check_entered(
			io_uring_submit_and_wait_timeout(&uring->ring, &first, 1, &limit, NULL));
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

static int open_ring(struct io_uring *ring, unsigned flags)
{
	struct io_uring_params parameters = {.flags = flags};
	int result = io_uring_queue_init_params(RING_ENTRIES, ring, &parameters);

	if (result == 0 && (parameters.features & NEEDED_FEATURES) != NEEDED_FEATURES) {
		io_uring_queue_exit(ring);
		return -EOPNOTSUPP;
	}
	return result;
}

int uring_create(struct backend **backend, struct error *error)
{
	AUTO_FREE struct uring *uring = NEW(struct uring);
	int result = open_ring(&uring->ring, IORING_SETUP_SUBMIT_ALL | IORING_SETUP_SINGLE_ISSUER |
						     IORING_SETUP_DEFER_TASKRUN);

	if (result == -EINVAL) /* before Linux 6.1 */
		result = open_ring(&uring->ring, 0);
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
