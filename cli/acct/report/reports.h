/* The reports: how each gathers a survey's lines, and which fields it shows. */
#pragma once

#include "cli/acct/report/survey.h"
#include "cli/table/sheet.h"

struct time_unit {
	const char *name;
	const char *label; /* for headings; NULL if it is only a share */
	double seconds;
	bool with_share;
};

/* How a report is to be shown. */
struct manner {
	const struct survey *survey;
	const struct time_unit *unit;
	uint32_t top_count;
	bool is_tree, joins_accounts;
};

struct report {
	const char *subject, *name; /* NULL ends the table */
	size_t least;		    /* of its name's letters */
	const char *title, *format; /* the format of a report of sizes has only what comes first */
	void (*gather)(const struct manner *manner, struct lines *lines);
	bool is_of_cluster; /* and so of all CPUs, whoever has used them */
	bool is_of_reservations, is_of_sizes;
};

const struct report *report_find(const char *subject, const char *name);

/* fields.c */

/* A report's fields, whose rows are struct line. Zeroed, it is empty. */
struct report_fields {
	struct sheet_fields all;
	struct strings headers;
};

void report_fields_release(struct report_fields *fields);
#define AUTO_REPORT_FIELDS __attribute__((cleanup(report_fields_release)))
/* `format` may be NULL. The fields borrow `manner`, and the sheet borrows them. */
int report_choose_fields(const struct report *report, const struct manner *manner,
			 const char *format, struct report_fields *fields, struct sheet *sheet,
			 struct error *error);
/* "50-249 CPUs". For the caller to free. */
char *size_class_name(const struct survey *survey, size_t class);
/* "CPU", "Memory (MB)", "Node" or "GPU". */
const char *resource_label(Yh__Limit__Resource resource);
/* "2026-01-01T00:00:00 - 2026-01-01T23:59:59". For the caller to free. */
char *survey_describe_period(const struct survey *survey);

/* page.c */

/* All the reports in one file. */
int report_write_page(const struct manner *manner, const char *path, struct error *error);
