/* An intrusive hash table with numbers for keys. Zeroed, it is empty. Keys may repeat. */
#pragma once

#include "base/util.h"

struct index_entry {
	struct index_entry *next;
	uint64_t key;
};

struct index {
	struct index_entry **buckets;
	size_t count, bucket_count;
};

void index_release(struct index *index);

void index_add(struct index *index, struct index_entry *entry, uint64_t key);
void index_remove(struct index *index, struct index_entry *entry);

/* An entry with the key, and then each further one. They end in NULL. */
struct index_entry *index_find(const struct index *index, uint64_t key);
struct index_entry *index_find_next(const struct index_entry *entry);

/* Spreads every bit of a number over all the others. */
uint64_t index_mix(uint64_t number);
