/* Tables in the manner of Slurm's accounting commands, which differs from yhqueue's. */
#pragma once

#include "base/error.h"
#include "cli/stat/fields.h"

struct sheet_style {
	bool no_header;
	bool parsable, parsable_bare; /* with '|' after each field, or only between them */
};

struct sheet_column {
	const struct stat_field *field;
	int width; /* negative to align left */
};

/* Zeroed, it has no columns. */
struct sheet {
	struct sheet_column *columns;
	size_t count, capacity;
	bool is_by_node; /* a field has been named that needs a row for each node */
};

void sheet_release(struct sheet *sheet);
#define AUTO_SHEET __attribute__((cleanup(sheet_release)))

/* NAME[%[-]WIDTH],... or ALL; or NULL for the usual fields. */
int sheet_choose(struct sheet *sheet, const char *names, struct error *error);

/* These write to stdout. */
void sheet_print(const struct sheet *sheet, struct sheet_style style, const struct stat_row *rows,
		 size_t count);
void sheet_print_json(const struct sheet *sheet, const struct stat_row *rows, size_t count);
void sheet_list_fields(void);
