/* yhstat's fields. Most are one statistic of one measure, so they are data and need no getters. */
#pragma once

#include "cli/table/sheet.h"
#include "wire/usage.h"

struct stat_row {
	uint32_t job;
	const Yh__Usage *usage;
};

/* Their rows begin with a struct stat_row. Numbers are in bytes or microseconds. */
extern const struct sheet_field stat_fields[];

/* Whether it makes sense only in a row for one node. */
bool stat_field_is_by_node(const struct sheet_field *field);
/* "ebpf", "proc" or "mixed". */
const char *stat_source(const Yh__Usage *usage);
/* [DAYS-]HH:MM:SS, but MM:SS.mmm below an hour. */
void cell_cpu_time(struct cell *cell, uint64_t microseconds);
