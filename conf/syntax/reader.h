/* Reads a configuration file and those that it includes, as a series of logical lines. */
#pragma once

#include <sys/types.h>

#include "conf/syntax/line.h"

enum {
	READER_MAX_BYTES = 64 * MIB, /* of all files together */
	READER_MAX_LINE = 1 * MIB,   /* with its continuations */
	READER_MAX_FILES = 4096,
	READER_MAX_DEPTH = 16,
};

/* Set the first five members and zero the rest. */
struct reader {
	void (*take)(void *owner, struct line *line); /* gets each line that is not blank */
	void *owner;
	struct report *report;
	struct pool *pool;
	char *const *cluster_name; /* where to find what %c stands for in an Include line */

	size_t byte_count, file_count;
	uid_t file_owner; /* of the outermost file */
	int failure;
};

/*
 * `path` is absolute. Problems go to the report. If one kept part of the configuration from being
 * read, the result is its negative errno.
 */
int reader_read(struct reader *reader, const char *path);
/* The same for lines that are in no file. Messages give `name` for it. */
int reader_read_text(struct reader *reader, const char *name, const char *text);
