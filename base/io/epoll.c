/* The loop's operations on epoll: wait until a descriptor is ready, then make the call. */
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "base/io/backend.h"

enum { EVENTS_PER_WAIT = 128 };

struct waiters {
	struct loop_op *reader, *writer;
};

struct epoll {
	struct backend backend;
	int fd;
	struct waiters *by_fd;
	size_t capacity;
};

static struct epoll *epoll_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct epoll, backend);
}

static struct loop_op **place_of(struct epoll *epoll, const struct loop_op *op)
{
	size_t before = epoll->capacity;

	RESERVE(epoll->by_fd, epoll->capacity, (size_t)op->fd + 1);
	memset(epoll->by_fd + before, 0, (epoll->capacity - before) * sizeof(*epoll->by_fd));
	return op_writes(op) ? &epoll->by_fd[op->fd].writer : &epoll->by_fd[op->fd].reader;
}

/* One-shot, so that a descriptor with no waiter is silent and may be closed without our knowing. */
static int arm(struct epoll *epoll, int fd)
{
	struct waiters waiters = epoll->by_fd[fd];
	struct epoll_event event = {
		.events = EPOLLONESHOT | (waiters.reader ? EPOLLIN : 0) |
			  (waiters.writer ? EPOLLOUT : 0),
		.data.fd = fd,
	};

	if (!waiters.reader && !waiters.writer)
		return epoll_ctl(epoll->fd, EPOLL_CTL_DEL, fd, NULL) < 0 ? -errno : 0;
	if (epoll_ctl(epoll->fd, EPOLL_CTL_MOD, fd, &event) == 0)
		return 0;
	return epoll_ctl(epoll->fd, EPOLL_CTL_ADD, fd, &event) < 0 ? -errno : 0;
}

static int perform(const struct loop_op *op)
{
	ssize_t result = op_writes(op) ? POLLOUT : POLLIN;

	if (op->kind == OP_RECEIVE)
		result = recv(op->fd, op->data, op->size, MSG_DONTWAIT);
	else if (op->kind == OP_SEND)
		result = send(op->fd, op->data, op->size, MSG_DONTWAIT | MSG_NOSIGNAL);
	else if (op->kind == OP_ACCEPT)
		result = accept4(op->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	return result < 0 ? -errno : (int)result;
}

static void attempt(struct epoll *epoll, struct loop_op **waiter)
{
	int result = *waiter ? perform(*waiter) : -EAGAIN;

	if (result != -EAGAIN)
		backend_finish(&epoll->backend, TAKE(*waiter), result);
}

static void epoll_start(struct backend *backend, struct loop_op *op)
{
	struct epoll *epoll = epoll_of(backend);
	struct loop_op **waiter = place_of(epoll, op);

	*waiter = op;
	if (op->kind == OP_SEND)
		attempt(epoll, waiter);
	int result = *waiter ? arm(epoll, op->fd) : 0;

	/* epoll refuses regular files, which are always ready. */
	if (result < 0)
		backend_finish(backend, TAKE(*waiter), result == -EPERM ? perform(op) : result);
}

static void epoll_cancel(struct backend *backend, struct loop_op *op)
{
	struct epoll *epoll = epoll_of(backend);

	*place_of(epoll, op) = NULL;
	arm(epoll, op->fd);
	backend_finish(backend, op, -ECANCELED);
}

static void serve(struct epoll *epoll, struct epoll_event event)
{
	struct waiters *waiters = &epoll->by_fd[event.data.fd];

	if (event.events & ~EPOLLOUT)
		attempt(epoll, &waiters->reader);
	if (event.events & ~EPOLLIN)
		attempt(epoll, &waiters->writer);
	if (waiters->reader || waiters->writer)
		arm(epoll, event.data.fd);
}

static void epoll_await(struct backend *backend, int64_t timeout)
{
	struct epoll *epoll = epoll_of(backend);
	struct epoll_event events[EVENTS_PER_WAIT];
	int64_t milliseconds = timeout < 0 ? -1 : (timeout + MILLISECOND - 1) / MILLISECOND;
	int count = epoll_wait(epoll->fd, events, EVENTS_PER_WAIT, (int)MIN(milliseconds, INT_MAX));

	for (int i = 0; i < count; i++)
		serve(epoll, events[i]);
}

static void epoll_destroy(struct backend *backend)
{
	struct epoll *epoll = epoll_of(backend);

	close_fd(&epoll->fd);
	free(epoll->by_fd);
	free(epoll);
}

int epoll_backend_create(struct backend **backend, struct error *error)
{
	int fd = epoll_create1(EPOLL_CLOEXEC);

	if (fd < 0)
		return FAIL_ERRNO(error, "cannot set up epoll");
	struct epoll *epoll = NEW(struct epoll);

	epoll->fd = fd;
	epoll->backend = (struct backend){
		.name = "epoll",
		.start = epoll_start,
		.cancel = epoll_cancel,
		.wait = epoll_await,
		.destroy = epoll_destroy,
	};
	*backend = &epoll->backend;
	return 0;
}
