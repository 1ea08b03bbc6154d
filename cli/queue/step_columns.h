/* The columns of `yhqueue -s`, and the keys of `yhcontrol show steps`. Rows are struct step_row. */
#pragma once

#include "cli/table/column.h"

extern const struct column_set step_columns, step_record_columns;
