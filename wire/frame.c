/* Frames on a byte stream. */
#include "wire/frame.h"

#include <endian.h>
#include <string.h>

#define SEALED_BIT (UINT32_C(1) << 31)

int frame_take(struct buffer *input, size_t limit, struct frame *frame)
{
	const uint8_t *start = buffer_data(input);
	uint32_t header[2];

	if (buffer_size(input) < FRAME_HEADER_SIZE)
		return 0;
	memcpy(header, start, FRAME_HEADER_SIZE);
	uint64_t message_size = be32toh(header[0]) & ~SEALED_BIT, body_size = be32toh(header[1]);

	if (message_size + body_size > limit)
		return -EMSGSIZE;
	if (buffer_size(input) < FRAME_HEADER_SIZE + message_size + body_size)
		return 0;
	*frame = (struct frame){
		.header = {start, FRAME_HEADER_SIZE},
		.message = {start + FRAME_HEADER_SIZE, message_size},
		.body = {start + FRAME_HEADER_SIZE + message_size, body_size},
		.sealed = be32toh(header[0]) & SEALED_BIT,
	};
	buffer_consume(input, FRAME_HEADER_SIZE + message_size + body_size);
	return 1;
}

void *frame_open(const struct frame *frame, struct seal *seal,
		 const ProtobufCMessageDescriptor *type)
{
	struct bytes message = frame->message;

	if (frame->sealed != (seal != NULL))
		return NULL;
	if (seal) {
		if (seal_open(seal, message, frame->header, (uint8_t *)message.data) < 0)
			return NULL;
		message.size -= SEAL_TAG_SIZE;
	}
	return message_unpack(type, message);
}

/* All but the body. */
static void write_head(struct buffer *output, struct seal *seal, const void *message,
		       size_t body_size)
{
	size_t packed_size = protobuf_c_message_get_packed_size(message);
	size_t size = packed_size + (seal ? SEAL_TAG_SIZE : 0);
	uint32_t header[2] = {htobe32(size | (seal ? SEALED_BIT : 0)), htobe32(body_size)};
	uint8_t *start = buffer_reserve(output, FRAME_HEADER_SIZE + size);
	uint8_t *packed = start + FRAME_HEADER_SIZE;

	memcpy(start, header, FRAME_HEADER_SIZE);
	protobuf_c_message_pack(message, packed);
	if (seal)
		seal_close(seal, (struct bytes){packed, packed_size},
			   (struct bytes){start, FRAME_HEADER_SIZE}, packed);
	buffer_commit(output, FRAME_HEADER_SIZE + size);
}

void frame_write(struct buffer *output, struct seal *seal, const void *message, struct bytes body)
{
	write_head(output, seal, message, body.size);
	buffer_append(output, body.data, body.size);
}

void frame_send_with(struct stream *stream, struct seal *seal, const void *message,
		     struct bytes body)
{
	write_head(&stream->output, seal, message, body.size);
	stream_write(stream, body);
}

void frame_send(struct stream *stream, struct seal *seal, const void *message)
{
	frame_send_with(stream, seal, message, (struct bytes){0});
}
