/* Strings that are freed together, so that records holding them can be copied by assignment. */
#pragma once

#include "base/util.h"

/* Zeroed, it is empty. */
struct pool {
	char **strings;
	size_t count, capacity;
};

static inline char *pool_adopt(struct pool *pool, char *text)
{
	RESERVE(pool->strings, pool->capacity, pool->count + 1);
	return pool->strings[pool->count++] = text;
}

static inline char *pool_copy(struct pool *pool, const char *text)
{
	return pool_adopt(pool, xstrdup(text));
}

static inline void pool_release(struct pool *pool)
{
	while (pool->count)
		free(pool->strings[--pool->count]);
	free(pool->strings);
	*pool = (struct pool){0};
}
