/*
 * Where a broadcast's files wait until all are whole: a hidden directory beside their target. Where
 * the file system can, a file has no name at all until it is whole, so not even SIGKILL leaves part
 * of one. Entries go by their place in the offer.
 */
#pragma once

#include "node/supervisor/bcast/target.h"

struct stage;

/* Borrows both. Nothing is made until it is needed. */
struct stage *stage_create(const struct target *target, const char *node);
/* Removes whatever is still on it. */
void stage_destroy(struct stage *stage);

/* An entry that has no content to wait for: a directory, a link or an empty file. */
int stage_make(struct stage *stage, uint32_t index, struct error *error);
/* Part of a file, which comes once. Returns 1 if the file is now whole, and otherwise 0. */
int stage_write(struct stage *stage, uint32_t index, uint64_t offset, struct bytes bytes,
		struct error *error);
/* A further name for an open file, in place of writing one. */
int stage_link(struct stage *stage, uint32_t index, int fd);
/* Undoes either of the last two. */
void stage_forget(struct stage *stage, uint32_t index);

/* The directory, once anything is whole, and an entry's name from there, for the caller to free. */
int stage_directory(const struct stage *stage);
char *stage_name_of(const Yh__Offer__Entry *entry);
