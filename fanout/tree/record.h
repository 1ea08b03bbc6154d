/* Records, which their source seals once, and the queues in which they await acknowledgement. */
#pragma once

#include "base/buffer.h"
#include "wire/proto/tree.pb-c.h"
#include "wire/seal.h"

enum { STREAM_ID_SIZE = 16 };

struct record {
	uint32_t source, tag;
	uint8_t stream[STREAM_ID_SIZE];
	uint64_t sequence;
	bool wants_ack;
	bool repeated;	    /* at the root: it had come before */
	uint64_t *consumed; /* going up: its link's count of records that the root is done with */
	size_t size;
	uint8_t body[];
};

/* Where a stream of records begins. Zeroed, it has sent none. */
struct record_source {
	uint8_t stream[STREAM_ID_SIZE];
	struct seal seal;
};

/* Records are freed with free. */
struct record *record_seal(struct record_source *source, const struct key *tree_key,
			   Yh__Cipher cipher, struct bytes plain);
/* NULL if the message is malformed. */
struct record *record_copy(const Yh__Record *message, struct bytes body);
/* Opens `body` where it is, and shortens it to the plain bytes. */
int record_open(const Yh__Record *message, const struct key *tree_key, Yh__Cipher cipher,
		struct bytes *body);

/* The message borrows from the record. */
Yh__Record record_message(const struct record *record);
struct bytes record_body(const struct record *record);
/* What it counts for in a window, in which even an empty one takes room. */
size_t record_weight(const struct record *record);

/* Each record has a position, which counts all that were ever pushed. Zeroed, it is empty. */
struct queue {
	struct buffer records;
	uint64_t first, end;
	size_t weight;
};

void queue_release(struct queue *queue);
void queue_push(struct queue *queue, struct record *record);
struct record *queue_at(const struct queue *queue, uint64_t position);
/* The caller frees it. */
struct record *queue_pop(struct queue *queue);
