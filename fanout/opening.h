/* The first frame of a link: it says whom the link is for, and proves the tree's key. */
#pragma once

#include "base/io/stream.h"
#include "wire/credential.h"
#include "wire/proto/tree.pb-c.h"

enum { OPENING_RANDOM_SIZE = 16 };

/* The key of the controller's trees. Their cipher is ChaCha20-Poly1305. */
struct key opening_order_key(const struct cluster_keys *keys);

struct key opening_proof(const Yh__Opening *opening, const struct key *tree_key);
/* Whether the sender has the key, and this host the version and the cipher. */
int opening_check(const Yh__Opening *opening, const struct key *tree_key, struct error *error);

/* Awaits the opening on a stream that a parent has just made. */
struct opening_reader;

/*
 * Gets the stream and, unless it ended, broke a limit or took longer than `timeout`, its opening.
 * The reader is gone by then. With an opening, this is called from within the stream's `readable`.
 */
typedef void opening_arrived(void *owner, struct stream *stream, const Yh__Opening *opening);

struct opening_reader *opening_await(struct stream *stream, int64_t timeout,
				     opening_arrived *arrived, void *owner);
/* Closes its stream, without calling back. */
void opening_reader_destroy(struct opening_reader *reader);

/* Tells the parent why, and closes the stream. */
void opening_refuse(struct stream *stream, const char *text, bool transient);
