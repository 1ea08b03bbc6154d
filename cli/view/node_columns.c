/* The table of yhinfo's columns, and their getters. */
#include "cli/view/node_columns.h"

#include <inttypes.h>

#include "base/set/hostlist.h"

/* A row with no nodes has this in place of their group. */
static const Yh__NodeList__Group no_nodes = YH__NODE_LIST__GROUP__INIT;

static const struct node_row *row_of(const void *row)
{
	return row;
}

static const Yh__NodeList__Group *group_of(const void *row)
{
	return row_of(row)->group ?: &no_nodes;
}

static void get_marked_partition(const void *row, struct cell *cell)
{
	const Yh__NodeList__Partition *partition = row_of(row)->partition;

	buffer_printf(&cell->text, "%s%s", partition->name, partition->is_default ? "*" : "");
}

static void text_or(struct cell *cell, const char *text, const char *absent)
{
	if (text)
		cell_text(cell, text);
	else
		cell_absent(cell, absent);
}

static void put_state(const struct node_row *row, bool compact, struct cell *cell)
{
	if (!row->group) {
		cell_absent(cell, "n/a");
		return;
	}

	const struct node_state_names *names = node_state_names(node_state(row->group));

	buffer_printf(&cell->text, "%s%s", compact ? names->compact : names->full,
		      row->group->not_responding ? "*" : "");
}

static void get_nodes(const void *row, struct cell *cell)
{
	AUTO(hostlist) names = hostlist_create();

	RANGESET_FOR_EACH(index, &row_of(row)->nodes)
		hostlist_append(names, row_of(row)->view->nodes[index].name);

	AUTO_FREE char *expression = hostlist_format(names);

	cell_text(cell, expression);
}

static void put_tally(struct cell *cell, const struct tally *tally)
{
	buffer_printf(&cell->text, "%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64, tally->allocated,
		      tally->idle, tally->other, tally->allocated + tally->idle + tally->other);
}

static void get_usable_nodes(const void *row, struct cell *cell)
{
	const struct tally *tally = &row_of(row)->node_tally;

	buffer_printf(&cell->text, "%" PRIu64 "/%" PRIu64, tally->allocated, tally->idle);
}

static void get_partition(const void *row, struct cell *cell)
{
	cell_text(cell, row_of(row)->partition->name);
}

static void get_availability(const void *row, struct cell *cell)
{
	cell_text(cell, row_of(row)->partition->state);
}

static void get_max_time(const void *row, struct cell *cell)
{
	cell_duration(cell, row_of(row)->partition->max_time, "infinite");
}

static void get_state(const void *row, struct cell *cell)
{
	put_state(row, false, cell);
}

static void get_compact_state(const void *row, struct cell *cell)
{
	put_state(row, true, cell);
}

static void get_node_count(const void *row, struct cell *cell)
{
	cell_number(cell, rangeset_size(&row_of(row)->nodes));
}

static void get_node_tally(const void *row, struct cell *cell)
{
	put_tally(cell, &row_of(row)->node_tally);
}

static void get_cpu_tally(const void *row, struct cell *cell)
{
	put_tally(cell, &row_of(row)->cpu_tally);
}

static void get_cpus(const void *row, struct cell *cell)
{
	cell_number(cell, group_of(row)->cpus);
}

static void get_allocated_cpus(const void *row, struct cell *cell)
{
	cell_number(cell, group_of(row)->allocated_cpus);
}

static void get_memory(const void *row, struct cell *cell)
{
	cell_number(cell, group_of(row)->memory);
}

static void get_allocated_memory(const void *row, struct cell *cell)
{
	cell_number(cell, group_of(row)->allocated_memory);
}

static void get_generics(const void *row, struct cell *cell)
{
	text_or(cell, group_of(row)->generics, "(null)");
}

static void get_used_generics(const void *row, struct cell *cell)
{
	text_or(cell, group_of(row)->used_generics, "(null)");
}

static void get_reason(const void *row, struct cell *cell)
{
	text_or(cell, group_of(row)->reason, "none");
}

static void get_reason_user(const void *row, struct cell *cell)
{
	text_or(cell, group_of(row)->reason_user, "Unknown");
}

static void get_reason_time(const void *row, struct cell *cell)
{
	cell_moment(cell, group_of(row)->reason_time, "Unknown");
}

static void get_paths(const void *row, struct cell *cell)
{
	text_or(cell, group_of(row)->paths, "(null)");
}

static const struct column columns[] = {
	{"Partition", 'P', "PARTITION", "the partition, with * if it is the default",
	 get_marked_partition, NULL, COLUMN_NAMES_PARTITION},
	{"PartitionName", 'R', "PARTITION", "the partition", get_partition, "partition",
	 COLUMN_NAMES_PARTITION},
	{"Available", 'a', "AVAIL", "the partition's state", get_availability, "partition_state",
	 0},
	{"Time", 'l', "TIMELIMIT", "the partition's time limit", get_max_time, "time_limit_seconds",
	 0},
	{"NodeList", 'N', "NODELIST", "the nodes", get_nodes, "nodes", COLUMN_SUMS_NODES},
	{"Nodes", 'D', "NODES", "how many nodes", get_node_count, "node_count", COLUMN_SUMS_NODES},
	{"NodeAI", 'A', "NODES(A/I)", "nodes allocated and idle", get_usable_nodes, NULL,
	 COLUMN_SUMS_NODES},
	{"NodeAIOT", 'F', "NODES(A/I/O/T)", "nodes allocated, idle, other and in all",
	 get_node_tally, NULL, COLUMN_SUMS_NODES},
	{"CPUsState", 'C', "CPUS(A/I/O/T)", "CPUs allocated, idle, other and in all", get_cpu_tally,
	 NULL, COLUMN_SUMS_NODES},
	{"StateLong", 'T', "STATE", "the nodes' state", get_state, "state", 0},
	{"StateCompact", 't', "STATE", "the nodes' state, in short", get_compact_state, NULL, 0},
	{"CPUs", 'c', "CPUS", "CPUs per node", get_cpus, "cpus", 0},
	{"AllocCPUs", 0, "ALLOCCPUS", "allocated CPUs per node", get_allocated_cpus,
	 "allocated_cpus", 0},
	{"Memory", 'm', "MEMORY", "MB per node", get_memory, "memory", 0},
	{"AllocMem", 0, "ALLOCMEM", "allocated MB per node", get_allocated_memory,
	 "allocated_memory", 0},
	{"Gres", 'G', "GRES", "generic resources per node", get_generics, "gres", 0},
	{"GresUsed", 0, "GRES_USED", "those that jobs hold", get_used_generics, "gres_used", 0},
	{"Reason", 'E', "REASON", "why the nodes are unavailable", get_reason, "reason", 0},
	{"User", 'u', "USER", "who set the reason", get_reason_user, "reason_user", 0},
	{"TimeStamp", 'H', "TIMESTAMP", "when the reason was set", get_reason_time, "reason_time",
	 0},
	{"Paths", 0, "PATHS", "the fast paths or fallbacks in use", get_paths, "paths", 0},
	{0},
};

const struct column_set node_columns = {
	.noun = "nodes",
	.columns = columns,
	.lacking = " AllocNodes Cluster Comment Cores CPUsLoad DefaultTime Disk Extra Features "
		   "features_act FreeMem Groups MaxCPUsPerNode NodeAddr NodeHost "
		   "OverSubscribe Port PreemptMode PriorityJobFactor PriorityTier Root Size "
		   "SocketCoreThread Sockets StateComplete Threads UserLong Version Weight ",
};
