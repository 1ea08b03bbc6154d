/* Records and their queues. */
#include "fanout/tree/record.h"

#include <assert.h>
#include <string.h>

#include "wire/message.h"

static struct seal stream_seal(const uint8_t *stream, const struct key *tree_key, Yh__Cipher cipher)
{
	struct bytes context = {stream, STREAM_ID_SIZE};

	return (struct seal){key_derive(tree_key, "stream", context), cipher, 0};
}

static struct record *allocate(const uint8_t *stream, uint64_t sequence, size_t size)
{
	struct record *record = xmalloc(sizeof(*record) + size);

	*record = (struct record){.sequence = sequence, .size = size};
	memcpy(record->stream, stream, STREAM_ID_SIZE);
	return record;
}

struct record *record_seal(struct record_source *source, const struct key *tree_key,
			   Yh__Cipher cipher, struct bytes plain)
{
	if (!source->seal.count) {
		seal_random(source->stream, STREAM_ID_SIZE);
		source->seal = stream_seal(source->stream, tree_key, cipher);
	}
	struct record *record =
		allocate(source->stream, source->seal.count, plain.size + SEAL_TAG_SIZE);

	seal_close(&source->seal, plain, (struct bytes){0}, record->body);
	return record;
}

struct record *record_copy(const Yh__Record *message, struct bytes body)
{
	if (message->stream.len != STREAM_ID_SIZE)
		return NULL;
	struct record *record = allocate(message->stream.data, message->sequence, body.size);

	record->source = message->source;
	record->tag = message->tag;
	record->wants_ack = message->wants_ack;
	if (body.size)
		memcpy(record->body, body.data, body.size);
	return record;
}

int record_open(const Yh__Record *message, const struct key *tree_key, Yh__Cipher cipher,
		struct bytes *body)
{
	assert(message->stream.len == STREAM_ID_SIZE);
	struct seal seal = stream_seal(message->stream.data, tree_key, cipher);

	seal.count = message->sequence;
	int result = seal_open(&seal, *body, (struct bytes){0}, (uint8_t *)body->data);

	if (result == 0)
		body->size -= SEAL_TAG_SIZE;
	return result;
}

Yh__Record record_message(const struct record *record)
{
	Yh__Record message = YH__RECORD__INIT;

	message.source = record->source;
	message.stream = bytes_field((struct bytes){record->stream, STREAM_ID_SIZE});
	message.sequence = record->sequence;
	message.tag = record->tag;
	message.has_wants_ack = message.wants_ack = record->wants_ack;
	return message;
}

struct bytes record_body(const struct record *record)
{
	return (struct bytes){record->body, record->size};
}

size_t record_weight(const struct record *record)
{
	return sizeof(*record) + record->size;
}

void queue_release(struct queue *queue)
{
	while (queue->first < queue->end)
		free(queue_pop(queue));
	buffer_release(&queue->records);
}

void queue_push(struct queue *queue, struct record *record)
{
	buffer_append(&queue->records, &record, sizeof(struct record *));
	queue->end++;
	queue->weight += record_weight(record);
}

struct record *queue_at(const struct queue *queue, uint64_t position)
{
	assert(position >= queue->first && position < queue->end);
	return ((struct record **)buffer_data(&queue->records))[position - queue->first];
}

struct record *queue_pop(struct queue *queue)
{
	struct record *record = queue_at(queue, queue->first);

	buffer_consume(&queue->records, sizeof(struct record *));
	queue->first++;
	queue->weight -= record_weight(record);
	return record;
}
