/* The data path of one connection: its registered buffers, its queues and its credits. */
#pragma once

#include "base/buffer.h"
#include "fanout/verbs/library.h"

struct queues;

/* On the device to which `id` is bound, with buffers small enough for `peers` such connections. */
int queues_create(struct rdma_cm_id *id, uint32_t peers, struct queues **created,
		  struct error *error);
/* Gives a connection on that device its queue pair, ready to receive. */
int queues_attach(struct queues *queues, struct rdma_cm_id *id, struct error *error);
/* Comes before the end of either id. */
void queues_destroy(struct queues *queues);
DEFINE_AUTO(queues)

/* Readable when there is something to collect. */
int queues_fd(const struct queues *queues);
/* Appends what has arrived. Fails with -ESHUTDOWN if the connection has been taken down. */
int queues_collect(struct queues *queues, struct buffer *input, struct error *error);
/* Takes as much of `output` as the peer has room for, and returns credits that are due. */
int queues_send(struct queues *queues, struct buffer *output, struct error *error);

/* Bytes that have been taken, and that the peer's device has not acknowledged. */
size_t queues_in_flight(const struct queues *queues);
/* Whether any message has come. Each end's first one gives the other its credits. */
bool queues_have_heard(const struct queues *queues);
