/*
 * Messages for people. A command writes "NAME: error: text" to stderr, under the name by which it
 * was called. A daemon calls log_open and gets timestamps. Each message is one write, so threads
 * and processes may share a log, and control characters are escaped, so it is one line.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The numbers are those of SlurmctldDebug and SlurmdDebug. */
enum log_level {
	LOG_LEVEL_QUIET,
	LOG_LEVEL_FATAL,
	LOG_LEVEL_ERROR, /* and warnings */
	LOG_LEVEL_INFO,	 /* the default */
	LOG_LEVEL_VERBOSE,
	LOG_LEVEL_DEBUG, /* debug2 to debug5 follow */
	LOG_LEVEL_LAST = 9,
};

void log_set_level(int level);

/* Starts a daemon's log: in `path` unless that is NULL, and on stderr if `foreground`. */
int log_open(const char *path, bool foreground, struct error *error);

/* For after a rotation. If that fails, the log stays where it was. */
void log_reopen(void);

void log_error(const char *format, ...) PRINTF(1);
void log_warning(const char *format, ...) PRINTF(1);
void log_info(const char *format, ...) PRINTF(1);
void log_verbose(const char *format, ...) PRINTF(1);
void log_debug(const char *format, ...) PRINTF(1);

/* Appends a command's line, such as "NAME: error: text", for it to write in its own time. */
void log_compose(struct buffer *line, const char *label, const char *text);
