/* yhstat's fields. Most are one statistic of one measure, so they are data and need no getters. */
#pragma once

#include "cli/table/column.h"
#include "wire/usage.h"

struct stat_row {
	uint32_t job;
	const Yh__Usage *usage;
};

enum statistic { TOTAL, MEAN, LEAST, LEAST_NODE, LEAST_TASK, MOST, MOST_NODE, MOST_TASK };

struct stat_field {
	const char *name; /* NULL ends the table */
	uint32_t width;
	const char *help;
	void (*get)(const struct stat_field *field, const struct stat_row *row, struct cell *cell);
	enum statistic statistic;
	Yh__Measure measure;
};

extern const struct stat_field stat_fields[];

/* Replaces what `cell` holds, and returns its text. Its number is in bytes or microseconds. */
const char *stat_field_read(const struct stat_field *field, const struct stat_row *row,
			    struct cell *cell);
/* Whether it makes sense only in a row for one node. */
bool stat_field_is_by_node(const struct stat_field *field);
/* "ebpf", "proc" or "mixed". */
const char *stat_source(const Yh__Usage *usage);
