/* The columns of yhqueue. Their rows are struct job_row, and their traits the parts they need. */
#pragma once

#include "cli/table/column.h"

extern const struct column_set job_columns;
