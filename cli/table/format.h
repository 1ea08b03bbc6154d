/* Which columns a table shows, and how: the languages of -o and -O. */
#pragma once

#include "base/error.h"
#include "cli/table/column.h"

struct field {
	const struct column *column; /* NULL if there is only the text */
	size_t width;		     /* 0 for as much as each value needs */
	bool right;
	bool fitted; /* `width` is the least, and grows to hold every value */
	char *text;  /* follows the value as it is */
	size_t text_length;
};

/* Zeroed, it has no fields. */
struct format {
	const struct column_set *set;
	struct field *fields;
	size_t count, capacity;
};

void format_release(struct format *format);
#define AUTO_FORMAT __attribute__((cleanup(format_release)))

/* Text with %[#][.][WIDTH]LETTER in it, or "%all". */
int format_parse_letters(struct format *format, const struct column_set *set, const char *text,
			 struct error *error);
/* NAME[:[.][WIDTH][SUFFIX]],... or "all". */
int format_parse_names(struct format *format, const struct column_set *set, const char *text,
		       struct error *error);
/* The columns that have a key in JSON. */
void format_take_keyed(struct format *format, const struct column_set *set);

/* Those of all its columns. */
unsigned format_traits(const struct format *format);
/* Whether any of its columns has one of these traits. */
bool format_has_trait(const struct format *format, unsigned traits);
/*
 * Appends bytes that are equal for two rows just when all their values are, leaving out columns
 * that have one of the `ignored` traits.
 */
void format_identify_row(const struct format *format, const void *row, unsigned ignored,
			 struct buffer *identity);
