/* The columns of yhinfo. */
#pragma once

#include "cli/table/column.h"
#include "cli/view/node_rows.h"

/* Their rows are struct node_row. */
extern const struct column_set node_columns;
