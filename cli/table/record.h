/* Records, as `yhcontrol show` prints them: Key=Value pairs from a table of columns. */
#pragma once

#include "cli/table/print.h"

/* The trait of a column that begins a new line of its record. */
enum { RECORD_NEW_LINE = 1 };

/* Each column's name is its key. An absent value whose word is "" leaves its pair out. */
void print_records(const struct column_set *set, struct rows rows, bool one_line, FILE *out);
/* One row's pairs, with no line end after them. */
void record_append(const struct column_set *set, const void *row, bool one_line,
		   struct buffer *record);
