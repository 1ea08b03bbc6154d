/*
 * The verbs transport: a stream over a reliable connection. One end listens, and gives the other
 * its rendezvous by some other way. Unlike a socket's, the stream drops what is unsent when it is
 * closed, may never learn of its peer's death, and lets its input be consumed at any time.
 */
#pragma once

#include "base/io/socket.h"
#include "wire/seal.h"

struct verbs_rendezvous {
	char host[ADDRESS_TEXT_SIZE];
	uint32_t port;
	struct key token; /* random: a caller without it is turned away */
};

/* Both streams can be written at once. `peers` is how many the process expects to have in all. */

/* Awaits one caller, if it can at the address that `socket` has here. Fills in `rendezvous`. */
int verbs_listen(const struct stream *socket, uint32_t peers, struct verbs_rendezvous *rendezvous,
		 struct stream **stream, struct error *error);
/* Calls `connected`, with the stream's owner, once a message has gone each way. */
int verbs_dial(struct loop *loop, const struct verbs_rendezvous *rendezvous, uint32_t peers,
	       loop_callback *connected, struct stream **stream, struct error *error);

/* Delivers what has arrived, without waiting for the loop to notice it. */
void verbs_collect(struct stream *stream);
/* Why the stream has ended. */
const char *verbs_failure(const struct stream *stream);
