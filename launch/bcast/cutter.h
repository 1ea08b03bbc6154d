/* Reads the wanted files on a thread, a little ahead of the network, and cuts them into chunks. */
#pragma once

#include "base/io/loop.h"
#include "base/set/rangeset.h"
#include "fanout/bcast/chunk.h"
#include "launch/bcast/cargo.h"

/* All borrowed. */
struct cutter_context {
	struct loop *loop;
	const struct cargo *cargo;
	const struct rangeset *items;
	enum codec codec;
	uint32_t chunk_size;
	loop_callback *ready; /* cutter_next may have more */
	void *owner;
};

struct cutter;

struct cutter *cutter_create(const struct cutter_context *context);

/*
 * 1 with a chunk's record, which lasts until the next call; 0 at the end; -EAGAIN until `ready`.
 * It gives no byte that differs from what was hashed, but fails.
 */
int cutter_next(struct cutter *cutter, struct bytes *record, struct error *error);
