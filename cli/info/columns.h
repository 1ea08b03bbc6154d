/* The columns of yhinfo, and the keys of yhcontrol's records. All rows are struct node_row. */
#pragma once

#include "cli/info/rows.h"
#include "cli/table/sort.h"

extern const struct column_set node_columns;
/* A row of the first has one node of a detailed view; one of the second, a whole partition. */
extern const struct column_set node_record_columns, partition_record_columns;

/* As sort_parse for node_columns, and with "#P" for partitions in their configured order. */
int node_sort_parse(struct sort *sort, const char *text, struct error *error);
