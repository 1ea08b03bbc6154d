/*
 * yhrun's stdout and stderr. They are shared with other processes and so must stay blocking: a
 * thread writes them, and a reader that stalls never stalls the loop.
 */
#pragma once

#include "base/io/loop.h"

struct sink_handlers {
	/* So many more records are written, or dropped. */
	void (*written)(void *owner, size_t records);
	/* Writing to `fd` has failed. What else comes for it is dropped. */
	void (*broken)(void *owner, int fd, int error);
};

struct sink;

struct sink *sink_create(struct loop *loop, const struct sink_handlers *handlers, void *owner);

void sink_write(struct sink *sink, int fd, struct bytes record);
/* A line of yhrun's own, on stderr, behind the output that came before it. */
void sink_say(struct sink *sink, const char *label, const char *format, ...) PRINTF(3);
/* The same for a user who waits for it: on a terminal, it overtakes the output. */
void sink_answer(struct sink *sink, const char *text);

/* Stops waiting for the reader. From now on output is dropped, and yhrun's own lines go directly.
 */
void sink_abandon(struct sink *sink);
bool sink_is_busy(const struct sink *sink);
