/* A list, newest first, to which entries are only added. One rank puts few of them. */
#include "pmi/client/alone.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	struct entry *next;
	enum space space;
	const char *value;
	char key[]; /* and then the value */
};

static _Atomic(struct entry *) newest;

int alone_put(enum space space, const char *key, const char *value)
{
	size_t key_size = strlen(key) + 1, value_size = strlen(value) + 1;
	struct entry *entry = malloc(sizeof(*entry) + key_size + value_size);

	if (!entry)
		return -ENOMEM;
	entry->space = space;
	entry->value = memcpy(mempcpy(entry->key, key, key_size), value, value_size);
	do
		entry->next = newest;
	while (!atomic_compare_exchange_weak(&newest, &entry->next, entry));
	return 0;
}

const char *alone_get(enum space space, const char *key)
{
	for (const struct entry *entry = newest; entry; entry = entry->next)
		if (entry->space == space && strcmp(entry->key, key) == 0)
			return entry->value;
	return NULL;
}

void alone_clear(void)
{
	for (struct entry *entry = atomic_exchange(&newest, NULL), *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
}
