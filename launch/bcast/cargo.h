/* What a broadcast sends: the list of its files, and their contents as they were when hashed. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"
#include "fanout/bcast/checksum.h"

enum { CARGO_MOST_ITEMS = 65536, CARGO_DIGEST_SIZE = 32 };

struct cargo_item {
	char *source;
	char *path;   /* as in Offer.Entry */
	char *target; /* of a symbolic link */
	struct stat status;
	uint64_t size; /* 0 but for a regular file */

	/* These come with hashing. */
	size_t first_block;
	uint64_t checksum;
	uint8_t digest[CARGO_DIGEST_SIZE];
};

/* Zeroed, it is empty. It lasts as long as the command. */
struct cargo {
	struct cargo_item *items;
	size_t count, capacity;
	size_t name_bytes;
	uint64_t *block_checksums;
};

/* Adds a file, following a link; or with `recursive` a directory, and the links in it as links. */
int cargo_add(struct cargo *cargo, const char *source, const char *path, bool recursive,
	      struct error *error);
/* Adds a directory that has no source, with the times of the first item. */
void cargo_add_directory(struct cargo *cargo, const char *path);
/* Fails unless every file is as it was when it was added. */
int cargo_check(const struct cargo *cargo, struct error *error);

/* A place from which to read blocks, for one thread. It keeps the last file open. */
struct cargo_cursor {
	const struct cargo_item *item;
	int fd;
	struct buffer block;
};
#define CARGO_CURSOR_INIT \
	{                 \
		.fd = -1  \
	}

void cargo_cursor_release(struct cargo_cursor *cursor);
/* Leaves the block at `offset` in cursor->block. */
int cargo_read(struct cargo_cursor *cursor, const struct cargo_item *item, uint64_t offset,
	       struct error *error);
int cargo_fail_as_changed(const struct cargo_item *item, struct error *error);
