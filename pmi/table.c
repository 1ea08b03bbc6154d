/* A hash table with linear probing, over entries that lie end to end in one buffer. */
#include "pmi/table.h"

#include <errno.h>
#include <string.h>

#include "pmi/limits.h"

enum { FEWEST_SLOTS = 16 };

struct pmi_slot {
	uint32_t hash;
	uint32_t position; /* one more than the entry's offset; 0 in a free slot */
};

struct entry {
	const char *key, *value;
	size_t key_size, value_size; /* with their NULs */
};

static size_t entry_size(const struct entry *entry)
{
	return entry->key_size + entry->value_size;
}

/* The size of the string at `text`, or 0 if it is longer than `limit` or does not end in `room`. */
static size_t string_size(const char *text, size_t room, size_t limit)
{
	size_t most = MIN(room, limit + 1);
	size_t length = strnlen(text, most);

	return length < most ? length + 1 : 0;
}

static bool entry_is_valid(const struct entry *entry)
{
	return entry->key_size > 1 && entry->value_size > 0;
}

/* Takes an entry off the front of `rest`. False at the end, and at anything that is no entry. */
static bool entry_next(struct bytes *rest, struct entry *entry)
{
	if (!rest->size)
		return false;
	entry->key = (const char *)rest->data;
	entry->key_size = string_size(entry->key, rest->size, PMI_KEY_LIMIT);
	entry->value = entry->key + entry->key_size;
	entry->value_size =
		string_size(entry->value, rest->size - entry->key_size, PMI_VALUE_LIMIT);
	if (!entry_is_valid(entry))
		return false;
	rest->data += entry_size(entry);
	rest->size -= entry_size(entry);
	return true;
}

/* FNV-1a, with its well-mixed upper half folded onto the bits that choose a slot. */
static uint32_t hash_key(const char *key)
{
	uint32_t hash = 2166136261U;

	for (; *key; key++)
		hash = (hash ^ (uint8_t)*key) * 16777619U;
	return hash ^ (hash >> 16);
}

static char *key_in(const struct pmi_table *table, const struct pmi_slot *slot)
{
	return (char *)buffer_data(&table->entries) + slot->position - 1;
}

/* The slot that holds `key`, or the free one where it belongs. */
static struct pmi_slot *find_slot(const struct pmi_table *table, const char *key, uint32_t hash)
{
	for (size_t index = hash;; index++) {
		struct pmi_slot *slot = &table->slots[index & (table->slot_count - 1)];

		if (!slot->position ||
		    (slot->hash == hash && strcmp(key_in(table, slot), key) == 0))
			return slot;
	}
}

/* Keeps at least half of the slots free after `added` more entries. */
static void make_room(struct pmi_table *table, size_t added)
{
	size_t old_count = table->slot_count;
	size_t new_count = MAX(old_count, FEWEST_SLOTS);

	while (new_count < 2 * (table->count + added))
		new_count *= 2;
	if (new_count == old_count)
		return;
	AUTO_FREE struct pmi_slot *old = table->slots;

	table->slots = xcalloc(new_count, sizeof(*table->slots));
	table->slot_count = new_count;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].position)
			*find_slot(table, key_in(table, &old[i]), old[i].hash) = old[i];
}

static int insert(struct pmi_table *table, const struct entry *entry)
{
	uint32_t hash = hash_key(entry->key);
	struct pmi_slot *slot = find_slot(table, entry->key, hash);
	char *old_value = slot->position ? key_in(table, slot) + entry->key_size : NULL;
	size_t offset = buffer_size(&table->entries);

	/* So a repeat takes no room. */
	if (old_value && strlen(old_value) + 1 == entry->value_size) {
		memcpy(old_value, entry->value, entry->value_size);
		return 0;
	}
	if (offset + entry_size(entry) > table->limit)
		return -ENOSPC;
	buffer_append(&table->entries, entry->key, entry->key_size);
	buffer_append(&table->entries, entry->value, entry->value_size);
	if (!slot->position)
		table->count++;
	*slot = (struct pmi_slot){.hash = hash, .position = (uint32_t)offset + 1};
	return 0;
}

void pmi_table_clear(struct pmi_table *table)
{
	buffer_release(&table->entries);
	free(table->slots);
	*table = (struct pmi_table){.limit = table->limit};
}

int pmi_table_put(struct pmi_table *table, const char *key, const char *value)
{
	struct entry entry = {
		.key = key,
		.value = value,
		.key_size = string_size(key, SIZE_MAX, PMI_KEY_LIMIT),
		.value_size = string_size(value, SIZE_MAX, PMI_VALUE_LIMIT),
	};

	if (!entry_is_valid(&entry))
		return -EINVAL;
	make_room(table, 1);
	return insert(table, &entry);
}

const char *pmi_table_get(const struct pmi_table *table, const char *key)
{
	if (!table->count)
		return NULL;
	const struct pmi_slot *slot = find_slot(table, key, hash_key(key));

	return slot->position ? key_in(table, slot) + strlen(key) + 1 : NULL;
}

void pmi_table_export(const struct pmi_table *table, size_t piece_size,
		      void (*take)(void *context, struct bytes piece), void *context)
{
	AUTO_BUFFER struct buffer piece = {0};
	struct bytes rest = buffer_bytes(&table->entries);
	struct entry entry;

	while (entry_next(&rest, &entry)) {
		bool was_replaced = pmi_table_get(table, entry.key) != entry.value;

		if (was_replaced)
			continue;
		if (buffer_size(&piece) + entry_size(&entry) > piece_size) {
			take(context, buffer_bytes(&piece));
			buffer_clear(&piece);
		}
		buffer_append(&piece, entry.key, entry_size(&entry));
	}
	if (buffer_size(&piece))
		take(context, buffer_bytes(&piece));
}

int pmi_table_import(struct pmi_table *table, struct bytes pieces)
{
	struct bytes rest = pieces;
	struct entry entry;
	size_t count = 0;

	while (entry_next(&rest, &entry))
		count++;
	if (rest.size)
		return -EPROTO;
	make_room(table, count);
	buffer_reserve(&table->entries, MIN(pieces.size, table->limit));
	while (entry_next(&pieces, &entry)) {
		int result = insert(table, &entry);

		if (result < 0)
			return result;
	}
	return 0;
}
