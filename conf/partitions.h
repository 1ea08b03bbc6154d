/* PartitionName lines: gathered as they are read, then given their nodes. */
#pragma once

#include "conf/node_sets.h"

struct partition_lines;

struct partition_lines *partition_lines_create(struct pool *pool);
void partition_lines_destroy(struct partition_lines *lines);

void partition_lines_take(struct partition_lines *lines, struct line *line);
/* Builds the table of partitions, once nodes and their sets are known. */
void partition_lines_finish(const struct partition_lines *lines, const struct node_sets *sets,
			    struct conf *conf, struct report *report);
