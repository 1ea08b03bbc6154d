/* Records, as `yhcontrol show` prints them: Key=Value pairs from a table of columns. */
#pragma once

#include "cli/table/print.h"

/* Traits of a column. */
enum {
	RECORD_NEW_LINE = 1, /* it begins a new line of its record */
	RECORD_DEEPER = 2,   /* which is indented by four spaces, not three */
};

/* Each column's name is its key. An absent value whose word is "" leaves its pair out. */
void print_records(const struct column_set *set, struct rows rows, bool one_line, FILE *out);
/* The same, with no blank line after each. */
void print_compact_records(const struct column_set *set, struct rows rows, bool one_line,
			   FILE *out);
/* One row's pairs, with no line end after them. */
void record_append(const struct column_set *set, const void *row, bool one_line,
		   struct buffer *record);
