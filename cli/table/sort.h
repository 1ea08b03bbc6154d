/* The order of a table's rows: the language of -S. */
#pragma once

#include "base/error.h"
#include "cli/table/column.h"

struct sort_key {
	const struct column *column;
	bool descending;
};

/* Zeroed, it leaves rows as they are. */
struct sort {
	struct sort_key *keys;
	size_t count, capacity;
};

void sort_release(struct sort *sort);

/* Adds keys, each a column's letter or name after an optional + or -: "P,t,-p" or "+P-NumNodes". */
int sort_parse(struct sort *sort, const struct column_set *set, const char *text,
	       struct error *error);
/* Those of all its columns. */
unsigned sort_traits(const struct sort *sort);

/*
 * Numbers and moments come first, by value; then texts, with cn9 before cn10; then what is absent.
 * Rows that are equal keep their order.
 */
void sort_rows(const struct sort *sort, void *rows, size_t count, size_t row_size);
