/* Collects the problems of one load: tells the listener of each, and keeps the first error. */
#pragma once

#include "base/error.h"
#include "conf/syntax/listener.h"

struct place {
	const char *file;
	uint32_t line; /* 0 for the file as a whole */
};

/* Set the first three members and zero the rest. */
struct report {
	const struct conf_listener *listener; /* or NULL */
	struct error *first_error;
	bool brief; /* leave out notes, warnings, and errors in keys that commands do not use */

	uint32_t counts[CONF_ERROR + 1];
	void *said_once; /* a search tree of messages */
};

void report_release(struct report *report);

void report_at(struct report *report, enum conf_severity severity, struct place place,
	       const char *format, ...) PRINTF(4);
/* The same, for what would otherwise be said of each of thousands of lines. */
void report_once(struct report *report, enum conf_severity severity, struct place place,
		 const char *format, ...) PRINTF(4);

/* Whether anyone would hear a message, for when it is costly to compose. */
bool report_is_heard(const struct report *report, enum conf_severity severity);
/* Whether there have been so many errors that reading on is pointless. */
bool report_is_hopeless(const struct report *report);
