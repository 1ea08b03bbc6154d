/* yhacct's rows: each job, or component of one, and then its script and its steps. */
#pragma once

#include "base/set/rangeset.h"
#include "cli/acct/wanted.h"
#include "cli/stat/fields.h"

struct acct_options {
	struct wanted wanted;
	bool only_jobs, with_earlier_runs, truncates, expands_arrays;
	char unit; /* of memory, or 0 */
};

struct acct_row {
	struct stat_row stat; /* its usage is NULL unless it is a step that has some */
	const struct acct_options *options;
	const char *cluster;
	const Yh__Annal__Job *job;
	const Yh__Annal__Step *step; /* or NULL */
	struct rangeset tasks;	     /* borrowed: those of an array that it stands for */
	int component;		     /* or -1 */
	/* Over a job's steps. */
	uint64_t cpu, user_cpu, system_cpu;
	uint32_t worst_status;
};

/* Zeroed, it is empty. */
struct acct_rows {
	struct acct_row *items;
	size_t count, capacity;
	struct recollection recollection;
};

void acct_rows_release(struct acct_rows *rows);
#define AUTO_ACCT_ROWS __attribute__((cleanup(acct_rows_release)))

/* Without `needs_steps`, what a job has from its steps is 0 when only jobs are listed. */
int acct_rows_fetch(struct acct_rows *rows, struct acct_options *options, bool needs_steps,
		    struct error *error);

/* As it is shown: "7", "7_3", "7_[4-9%2]", "7+1", "7.batch". */
void acct_row_write_id(const struct acct_row *row, bool is_raw, struct buffer *text);
/* For how long it has run, within the times that are asked about if they truncate. */
int64_t acct_row_elapsed(const struct acct_row *row);
