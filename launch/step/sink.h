/*
 * yhrun's stdout and stderr. They are shared with other processes and so must stay blocking: a
 * thread writes them, and a reader that stalls never stalls the loop.
 */
#pragma once

#include "base/io/loop.h"

/* The tasks' two, and yhrun's own lines. */
enum sink_stream { SINK_OUTPUT, SINK_ERROR, SINK_OWN, SINK_STREAMS };

struct sink_handlers {
	/* So many more records are written, or dropped. */
	void (*written)(void *owner, size_t records);
	/* Writing a stream has failed. What else comes for it is dropped. */
	void (*broken)(void *owner, enum sink_stream stream, int error);
};

struct sink;

struct sink *sink_create(struct loop *loop, const struct sink_handlers *handlers, void *owner);

/* Before the first record: says where the tasks' streams go. */
void sink_redirect(struct sink *sink, int output_fd, int error_fd);
void sink_write(struct sink *sink, enum sink_stream stream, struct bytes record);
/* A line of yhrun's own, on stderr, behind the output that came before it. */
void sink_say(struct sink *sink, const char *label, const char *format, ...) PRINTF(3);
/* The same for a user who waits for it: on a terminal, it overtakes the output. */
void sink_answer(struct sink *sink, const char *text);

/* Stops waiting for the reader. From now on output is dropped, and yhrun's own lines go directly.
 */
void sink_abandon(struct sink *sink);
bool sink_is_busy(const struct sink *sink);
