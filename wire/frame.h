/*
 * Frames on a byte stream. A frame is a header, a message and perhaps a body:
 *
 *   4 bytes, big-endian   the message's size; the top bit says that it is sealed
 *   4 bytes, big-endian   the body's size
 *   the message           protobuf; if sealed, with a tag that also covers the header
 *   the body              bulk bytes, which their source has sealed
 */
#pragma once

#include "base/io/stream.h"
#include "wire/message.h"
#include "wire/seal.h"

enum { FRAME_HEADER_SIZE = 8 };

/* It points into the stream's input, and lasts until the stream next reads. */
struct frame {
	struct bytes header, message, body;
	bool sealed;
};

/* Takes the next frame from `input`: 1 if it has, 0 if more bytes are needed, or -EMSGSIZE. */
int frame_take(struct buffer *input, size_t limit, struct frame *frame);

/*
 * The frame's message, to be freed with message_free. NULL if it is not of that type, or is not
 * sealed under `seal`, or, where that is NULL, is not plain.
 */
void *frame_open(const struct frame *frame, struct seal *seal,
		 const ProtobufCMessageDescriptor *type);

/* Appends a frame, which is plain if `seal` is NULL. */
void frame_write(struct buffer *output, struct seal *seal, const void *message, struct bytes body);
/* The same on a stream, which is flushed. */
void frame_send_with(struct stream *stream, struct seal *seal, const void *message,
		     struct bytes body);
void frame_send(struct stream *stream, struct seal *seal, const void *message);
