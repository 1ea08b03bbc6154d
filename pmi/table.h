/*
 * Keys with their values. An entry is "KEY\0VALUE\0", both in the table and in the pieces that
 * nodes exchange, so pieces can be joined end to end and learning one allocates nothing per entry.
 */
#pragma once

#include "base/buffer.h"

/* Empty when zeroed but for `limit`. */
struct pmi_table {
	size_t limit;	       /* on `entries`, under 4 GiB */
	struct buffer entries; /* in order of arrival, with those that were replaced */
	struct pmi_slot *slots;
	size_t count, slot_count;
};

/* Leaves the table empty and fit for use. */
void pmi_table_clear(struct pmi_table *table);

/* Replaces any earlier value. -EINVAL for an empty or long key or a long value; -ENOSPC if full. */
int pmi_table_put(struct pmi_table *table, const char *key, const char *value);
/* NULL if there is none. Valid until the table changes. */
const char *pmi_table_get(const struct pmi_table *table, const char *key);

/* Hands over every entry, in pieces of at most `piece_size`. */
void pmi_table_export(const struct pmi_table *table, size_t piece_size,
		      void (*take)(void *context, struct bytes piece), void *context);
/* Puts what the pieces hold. -EPROTO, with nothing put, if they are malformed; -ENOSPC if full. */
int pmi_table_import(struct pmi_table *table, struct bytes pieces);
