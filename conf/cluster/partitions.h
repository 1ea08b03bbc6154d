/* PartitionName lines: gathered as they are read, then given their nodes. */
#pragma once

#include "conf/cluster/node_sets.h"
#include "conf/syntax/keys.h"

struct partition_line {
	struct conf_partition partition;
	char *nodes;
	uint32_t disable_root_jobs;
	struct place place;
	uint64_t digest; /* of its words; never 0 */
};

struct partition_lines {
	struct partition_line defaults;
	struct partition_line *items;
	size_t count, capacity;
};

/* Its record is a struct partition_line. */
extern const struct key_table partition_keys;

struct partition_lines *partition_lines_create(struct pool *pool);
void partition_lines_destroy(struct partition_lines *lines);

void partition_lines_take(struct partition_lines *lines, struct line *line);
/* Builds the table of partitions, once nodes and their sets are known. */
void partition_lines_finish(const struct partition_lines *lines, struct conf *conf,
			    struct report *report);
/* One row of that table, with nodes of its own. */
struct conf_partition partition_line_resolve(const struct partition_line *item,
					     const struct conf *conf, struct report *report);
/* Empties the table. */
void partitions_release(struct conf *conf);
