/*
 * A piece of a file, as a record. It says where it belongs, so chunks may come in any order, and
 * the record's seal covers that too. All numbers are little-endian:
 *
 *   8 bytes   the offset
 *   4 bytes   the entry's place in the offer
 *   4 bytes   the size before compression
 *   1 byte    the codec, and then 7 bytes of zeros
 *   the data
 */
#pragma once

#include "base/buffer.h"
#include "fanout/bcast/codec.h"

#define CHUNK_SMALLEST (4 * KIB)
#define CHUNK_LARGEST (128 * KIB)

struct chunk {
	uint64_t offset;
	uint32_t entry, size;
	enum codec codec;
	struct bytes data;
};

/* Compresses a stream of chunks, but tries ever more rarely while that does not pay. */
struct compressor {
	enum codec codec; /* loaded; the rest starts as zero */
	uint32_t pause, skips;
};

/* Appends the record for some plain bytes. */
void chunk_write(struct buffer *record, uint32_t entry, uint64_t offset, struct bytes plain,
		 struct compressor *compressor);
/* The chunk borrows from the record. -EBADMSG if it is malformed. */
int chunk_read(struct bytes record, struct chunk *chunk);
/* Makes its data plain, in `scratch` if it is not yet. */
int chunk_expand(struct chunk *chunk, struct buffer *scratch, struct error *error);
