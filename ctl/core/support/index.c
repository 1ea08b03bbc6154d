/* Hashing with chains, in a table that doubles. */
#include "ctl/core/support/index.h"

enum { FIRST_BUCKET_COUNT = 64 };

void index_release(struct index *index)
{
	free(index->buckets);
	*index = (struct index){0};
}

/* The last stage of SplitMix64. */
uint64_t index_mix(uint64_t number)
{
	number = (number ^ (number >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	number = (number ^ (number >> 27)) * UINT64_C(0x94d049bb133111eb);
	return number ^ (number >> 31);
}

static struct index_entry **bucket_of(const struct index *index, uint64_t key)
{
	return &index->buckets[index_mix(key) & (index->bucket_count - 1)];
}

static void link_entry(struct index *index, struct index_entry *entry)
{
	struct index_entry **bucket = bucket_of(index, entry->key);

	entry->next = *bucket;
	*bucket = entry;
}

static void grow(struct index *index)
{
	struct index old = *index;

	index->bucket_count = MAX(2 * old.bucket_count, FIRST_BUCKET_COUNT);
	index->buckets = xcalloc(index->bucket_count, sizeof(struct index_entry *));
	for (size_t i = 0; i < old.bucket_count; i++) {
		for (struct index_entry *entry = old.buckets[i], *next; entry; entry = next) {
			next = entry->next;
			link_entry(index, entry);
		}
	}
	free(old.buckets);
}

void index_add(struct index *index, struct index_entry *entry, uint64_t key)
{
	if (index->count++ == index->bucket_count)
		grow(index);
	entry->key = key;
	link_entry(index, entry);
}

void index_remove(struct index *index, struct index_entry *entry)
{
	struct index_entry **link = bucket_of(index, entry->key);

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	index->count--;
}

static struct index_entry *first_with(struct index_entry *entry, uint64_t key)
{
	while (entry && entry->key != key)
		entry = entry->next;
	return entry;
}

struct index_entry *index_find(const struct index *index, uint64_t key)
{
	return index->count ? first_with(*bucket_of(index, key), key) : NULL;
}

struct index_entry *index_find_next(const struct index_entry *entry)
{
	return first_with(entry->next, entry->key);
}
