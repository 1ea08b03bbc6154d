/* A growing list of owned strings, in the form that exec takes. Zeroed, it is empty. */
#pragma once

#include <string.h>

#include "base/util.h"

/* Either may be NULL. */
static inline bool text_equals(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

struct strings {
	char **items; /* followed by NULL, once there are any */
	size_t count, capacity;
};

static inline void strings_add(struct strings *strings, char *owned)
{
	RESERVE(strings->items, strings->capacity, strings->count + 2);
	strings->items[strings->count++] = owned;
	strings->items[strings->count] = NULL;
}

static inline void strings_release(struct strings *strings)
{
	while (strings->count)
		free(strings->items[--strings->count]);
	free(strings->items);
	*strings = (struct strings){0};
}
#define AUTO_STRINGS __attribute__((cleanup(strings_release)))
