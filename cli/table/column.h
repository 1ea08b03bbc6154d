/* How a view declares its columns, and how their getters give a value. */
#pragma once

#include "base/buffer.h"

enum cell_kind {
	CELL_TEXT,
	CELL_ABSENT,   /* a word in tables, and null in JSON */
	CELL_NUMBER,   /* never cut to fit, since the rest would read as another number */
	CELL_FRACTION, /* its `number` is in billionths, to sort by */
	CELL_MOMENT,   /* a date in tables, and seconds since 1970 in JSON */
};

/* A column's value in one row. Zeroed, it is empty text. */
struct cell {
	enum cell_kind kind;
	struct buffer text; /* as a table shows it, but not yet made printable */
	int64_t number;	    /* what JSON has for a number or a moment */
};

void cell_release(struct cell *cell);
#define AUTO_CELL __attribute__((cleanup(cell_release)))

/* A getter calls one of these, or writes to `text` itself. */
void cell_text(struct cell *cell, const char *text);
void cell_absent(struct cell *cell, const char *word);
/* Absent, as that word or as "(null)", for NULL or "". */
void cell_text_or(struct cell *cell, const char *text, const char *word);
void cell_or_null(struct cell *cell, const char *text);
void cell_number(struct cell *cell, int64_t number);
/* With so many decimals. Absent, as "inf", if it is that. */
void cell_fraction(struct cell *cell, double value, int decimals);
/* Absent, as the word `unlimited`, for DURATION_UNLIMITED. */
void cell_duration(struct cell *cell, uint32_t seconds, const char *unlimited);
/* The same as records show it: "00:01:30", "2-00:00:00". */
void cell_full_duration(struct cell *cell, uint32_t seconds, const char *unlimited);
/* Microseconds, as from clock_wall. Absent, as the word `unknown`, for 0. */
void cell_moment(struct cell *cell, int64_t moment, const char *unknown);

typedef void cell_getter(const void *row, struct cell *cell);

struct column {
	const char *name; /* for -O, in any case. NULL ends a table */
	char letter;	  /* for -o, or 0 */
	const char *header;
	const char *help;
	cell_getter *get;
	const char *key; /* in JSON; NULL to leave out what only restates other columns */
	unsigned traits; /* the view's own flags */
};

struct column_set {
	const char *noun; /* the key of the list of rows in JSON */
	const struct column *columns;
	const char *lacking; /* Slurm's names that we lack, each with a space on either side */
	const char *all;     /* the format that %all stands for; NULL for every column */
};

/* Replaces what `cell` holds. Returns its text. */
const char *column_read(const struct column *column, const void *row, struct cell *cell);
