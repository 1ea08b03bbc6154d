/* Memory for many small things that are all freed together. Zeroed, it is empty. */
#pragma once

#include "base/util.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t room, total;
};

void arena_release(struct arena *arena);
#define AUTO_ARENA __attribute__((cleanup(arena_release)))
/* Aligned for pointers and 64-bit numbers, and not cleared. */
void *arena_take(struct arena *arena, size_t size) __attribute__((returns_nonnull));
