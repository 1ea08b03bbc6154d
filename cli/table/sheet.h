/* Tables in the manner of Slurm's accounting commands, which differs from yhqueue's. */
#pragma once

#include "cli/options/parser.h"
#include "cli/table/column.h"

struct sheet_field {
	const char *name; /* NULL ends a table */
	int width;	  /* negative to align left */
	const char *help;
	void (*get)(const struct sheet_field *field, const void *row, struct cell *cell);
	unsigned manner, subject; /* these two and `detail` are for the getter */
	const void *detail;
	const char *header;  /* or NULL for its name */
	const char *aliases; /* parted by '|' */
};

/* Replaces what `cell` holds, and returns its text. */
const char *sheet_field_read(const struct sheet_field *field, const void *row, struct cell *cell);

/* A table that is put together as a command runs. Zeroed, it is empty. */
struct sheet_fields {
	struct sheet_field *items; /* ends as a table does */
	size_t count, capacity;
};

void sheet_fields_add(struct sheet_fields *fields, struct sheet_field field);

struct sheet_style {
	bool no_header, json;
	bool parsable, parsable_bare; /* with a delimiter after each field, or only between them */
	const char *delimiter;	      /* or NULL for '|' */
};

/* Fills a struct sheet_style. */
extern const struct option_group sheet_group;

static inline bool sheet_is_for_people(const struct sheet_style *style)
{
	return !style->parsable && !style->parsable_bare && !style->json;
}

struct sheet_column {
	const struct sheet_field *field;
	int width;
};

/* Set what comes before the columns, and zero the rest. */
struct sheet {
	const char *noun; /* the key of the list of rows in JSON */
	const struct sheet_field *fields;
	bool takes_first_match; /* of a beginning that several names have */
	const char *lacking;	/* Slurm's names that we lack, parted by '|'; or NULL */
	struct sheet_column *columns;
	size_t count, capacity;
};

void sheet_release(struct sheet *sheet);
#define AUTO_SHEET __attribute__((cleanup(sheet_release)))

/* With a width of 0, the field's own. */
void sheet_add_column(struct sheet *sheet, const struct sheet_field *field, int width);
/* Adds the columns of NAME[%[-]WIDTH],... or ALL. */
int sheet_choose(struct sheet *sheet, const char *names, struct error *error);

/* Writes to stdout an array of `count` rows, each of `size` bytes. */
void sheet_print(const struct sheet *sheet, const struct sheet_style *style, const void *rows,
		 size_t count, size_t size);
