/* A job's record, as `yhcontrol show job` prints it. */
#pragma once

#include "base/buffer.h"
#include "cli/table/column.h"
#include "cli/view/jobs.h"

/* The parts that it needs. With HOLDINGS as well, it shows those too. */
#define JOB_RECORD_PARTS                                                           \
	(JOB_PART(WHY) | JOB_PART(FIGURES) | JOB_PART(ORIGIN) | JOB_PART(DEMAND) | \
	 JOB_PART(TERMS) | JOB_PART(BATCH) | JOB_PART(DEPENDENCY))

extern const struct column_set job_record_columns;

/* With no line end after it. */
void job_record_append(const struct job_row *row, bool one_line, struct buffer *record);
