/* What the loop needs of io_uring or epoll. Private to this folder. */
#pragma once

#include <poll.h>

#include "base/io/loop.h"

enum op_kind { OP_RECEIVE, OP_SEND, OP_ACCEPT, OP_READABLE, OP_WRITABLE };
enum op_state { OP_IDLE, OP_STARTED, OP_CANCELLING, OP_FINISHED };

struct backend {
	const char *name;
	void (*start)(struct backend *backend, struct loop_op *op);
	/* Returns once the operation is finished, with -ECANCELED or otherwise. */
	void (*cancel)(struct backend *backend, struct loop_op *op);
	/* Returns when an operation finishes, or after `timeout` unless that is negative. */
	void (*wait)(struct backend *backend, int64_t timeout);
	void (*destroy)(struct backend *backend);

	struct list finished; /* operations whose callbacks are due */
};

int uring_create(struct backend **backend, struct error *error);
int epoll_backend_create(struct backend **backend, struct error *error);

static inline void backend_finish(struct backend *backend, struct loop_op *op, int result)
{
	op->result = result;
	op->state = OP_FINISHED;
	list_append(&backend->finished, &op->item);
}

static inline bool op_writes(const struct loop_op *op)
{
	return op->kind == OP_SEND || op->kind == OP_WRITABLE;
}
