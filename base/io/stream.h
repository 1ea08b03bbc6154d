/*
 * A reliable stream of bytes to a peer: what a transport provides. Writing never blocks and never
 * fails; a broken stream says so through `end`. Protocols bound what they queue.
 */
#pragma once

#include "base/buffer.h"
#include "base/io/loop.h"

/* From this size on, a system call of its own costs less than a copy. */
#define STREAM_LONG_WRITE (16 * KIB)

struct stream;

struct stream_ops {
	void (*flush)(struct stream *stream);
	void (*close)(struct stream *stream);
	/* Optional: sends the output and then `more`, as far as it can at once. Returns the rest.
	 */
	struct bytes (*send_through)(struct stream *stream, struct bytes more);
};

struct stream {
	const struct stream_ops *ops;
	struct loop *loop;
	struct buffer input;  /* the owner consumes from it, but only within `readable` */
	struct buffer output; /* the owner appends to it, then calls stream_flush */
	size_t in_flight;     /* taken from `output`, and not yet sent */
	bool closed;

	/* The owner sets these before the loop next runs. It may close the stream in any. */
	void (*readable)(void *owner);
	void (*drained)(void *owner);	     /* optional: all output has been sent */
	void (*end)(void *owner, int error); /* a negative errno, or 0 if the peer closed */
	void *owner;
};

/* Sends the output. All that is written during one turn of the loop leaves together. */
static inline void stream_flush(struct stream *stream)
{
	stream->ops->flush(stream);
}

/* Appends to the output and flushes, but spares many bytes the copy where it can. */
static inline void stream_write(struct stream *stream, struct bytes bytes)
{
	if (bytes.size >= STREAM_LONG_WRITE && stream->ops->send_through)
		bytes = stream->ops->send_through(stream, bytes);
	buffer_append(&stream->output, bytes.data, bytes.size);
	stream_flush(stream);
}

/* For transports: calls `readable`, and again if that gives the rest of the input a new owner. */
static inline void stream_deliver(struct stream *stream)
{
	for (void *told = NULL;
	     !stream->closed && stream->owner != told && buffer_size(&stream->input);) {
		told = stream->owner;
		stream->readable(told);
	}
}

/* Sends what can be sent without waiting, and frees the stream. Accepts NULL. */
static inline void stream_close(struct stream *stream)
{
	if (stream)
		stream->ops->close(stream);
}
