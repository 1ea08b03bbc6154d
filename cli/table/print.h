/* Writing rows out. The caller checks `out` for errors. */
#pragma once

#include <stdio.h>

#include "cli/table/format.h"

/* An array of whatever the columns' getters take. */
struct rows {
	const void *items;
	size_t count, item_size;
};
#define ROWS(array, length) ((struct rows){array, length, sizeof((array)[0])})

static inline const void *rows_at(struct rows rows, size_t index)
{
	return (const char *)rows.items + index * rows.item_size;
}

/* It first widens the format's fitted fields. */
void print_table(struct format *format, struct rows rows, bool with_header, FILE *out);
/* {"NOUN": [{"KEY": VALUE, ...}, ...]}, a row to a line, for a format from format_take_keyed. */
void print_json(const struct format *format, struct rows rows, FILE *out);
/* The same, for all of a set's columns that have a key. */
void print_all_as_json(const struct column_set *set, struct rows rows, FILE *out);
/* An object to a line, with nothing round them. */
void print_json_lines(const struct format *format, struct rows rows, FILE *out);
