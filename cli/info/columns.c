/* The table of yhinfo's columns, and the getters that only it has. */
#include "cli/info/columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <pwd.h>
#include <string.h>

#include "cli/info/cells.h"

DEFINE_TEXT(get_cluster, row_of(row)->view->cluster, "N/A")
DEFINE_TEXT(get_availability, partition_of(row)->state, "")
DEFINE_TEXT(get_groups, partition_of(row)->allow_groups, "all")
DEFINE_TEXT(get_submit_hosts, partition_of(row)->alloc_nodes, "all")
DEFINE_TEXT(get_root_only, partition_of(row)->root_only ? "yes" : "no", "")
DEFINE_TEXT(get_reason, group_of(row)->reason, "none")
DEFINE_TEXT(get_reason_user, group_of(row)->reason_user, "Unknown")
DEFINE_TEXT(get_null, NULL, "(null)")
DEFINE_TEXT(get_blank, NULL, "")
DEFINE_GETTER(get_max_time, cell_duration(cell, partition_of(row)->max_time, "infinite"))
DEFINE_GETTER(get_reason_time, cell_moment(cell, group_of(row)->reason_time, "Unknown"))

static void get_marked_partition(const void *row, struct cell *cell)
{
	const Yh__NodeList__Partition *partition = partition_of(row);

	buffer_printf(&cell->text, "%s%s", partition->name, partition->is_default ? "*" : "");
}

static void get_default_time(const void *row, struct cell *cell)
{
	if (partition_of(row)->default_time)
		cell_duration(cell, partition_of(row)->default_time, "infinite");
	else
		cell_absent(cell, "n/a");
}

static void get_job_size(const void *row, struct cell *cell)
{
	uint32_t least = MAX(partition_of(row)->min_nodes, 1), most = partition_of(row)->max_nodes;

	buffer_printf(&cell->text, "%u", least);
	if (most == UINT32_MAX)
		buffer_append_text(&cell->text, "-infinite");
	else if (most != least)
		buffer_printf(&cell->text, "-%u", most);
}

static void put_state(const struct node_row *row, struct cell *cell,
		      void (*append)(const Yh__NodeList__Group *group, struct buffer *text))
{
	if (row->group)
		append(row->group, &cell->text);
	else
		cell_absent(cell, "n/a");
}

DEFINE_GETTER(get_state, put_state(row, cell, node_state_name))
DEFINE_GETTER(get_compact_state, put_state(row, cell, node_state_abridge))

static void get_complete_state(const void *row, struct cell *cell)
{
	AUTO_CELL struct cell capitals = {0};

	put_state(row, &capitals, node_state_spell_out);
	for (const char *at = buffer_text(&capitals.text); *at; at++)
		buffer_printf(&cell->text, "%c", tolower(*at));
}

static void put_tally(struct cell *cell, const struct tally *tally)
{
	buffer_printf(&cell->text, "%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64, tally->allocated,
		      tally->idle, tally->other, tally_total(tally));
}

DEFINE_GETTER(get_node_tally, put_tally(cell, &row_of(row)->node_tally))
DEFINE_GETTER(get_cpu_tally, put_tally(cell, &row_of(row)->cpu_tally))

static void get_usable_nodes(const void *row, struct cell *cell)
{
	const struct tally *tally = &row_of(row)->node_tally;

	buffer_printf(&cell->text, "%" PRIu64 "/%" PRIu64, tally->allocated, tally->idle);
}

static void get_topology(const void *row, struct cell *cell)
{
	const Yh__NodeList__Group *group = group_of(row);

	buffer_printf(&cell->text, "%u:%u:%u", group->sockets, group->cores_per_socket,
		      group->threads_per_core);
}

static void get_reason_user_and_uid(const void *row, struct cell *cell)
{
	const char *name = group_of(row)->reason_user;
	const struct passwd *account = name ? getpwnam(name) : NULL;

	get_reason_user(row, cell);
	if (account)
		buffer_printf(&cell->text, "(%u)", account->pw_uid);
}

#define NAMES COLUMN_NAMES_PARTITION
#define SUMS COLUMN_SUMS_NODES
#define DETAIL COLUMN_NEEDS_DETAIL
#define SPANS (COLUMN_SPANS_NODES | DETAIL)

/* clang-format off */
static const struct column columns[] = {
	{"Partition", 'P', "PARTITION", "the partition, with * if it is the default", get_marked_partition, NULL, NAMES},
	{"PartitionName", 'R', "PARTITION", "the partition", get_partition_name, "partition", NAMES},
	{"Available", 'a', "AVAIL", "the partition's state", get_availability, "partition_state", 0},
	{"Time", 'l', "TIMELIMIT", "the partition's time limit", get_max_time, "time_limit_seconds", 0},

	{"NodeList", 'N', "NODELIST", "the nodes", get_node_list, "nodes", SUMS},
	{"Nodes", 'D', "NODES", "how many nodes", get_node_count, "node_count", SUMS},
	{"NodeAI", 'A', "NODES(A/I)", "nodes allocated and idle", get_usable_nodes, NULL, SUMS},
	{"NodeAIOT", 'F', "NODES(A/I/O/T)", "nodes allocated, idle, other and in all", get_node_tally, NULL, SUMS},
	{"CPUsState", 'C', "CPUS(A/I/O/T)", "CPUs allocated, idle, other and in all", get_cpu_tally, NULL, SUMS},
	{"StateLong", 'T', "STATE", "the nodes' state", get_state, "state", 0},
	{"StateCompact", 't', "STATE", "the nodes' state, in short", get_compact_state, NULL, 0},
	{"CPUs", 'c', "CPUS", "CPUs per node", get_cpus, "cpus", 0},
	{"AllocCPUs", 0, "ALLOCCPUS", "allocated CPUs per node", get_allocated_cpus, "allocated_cpus", 0},
	{"Memory", 'm', "MEMORY", "MB per node", get_memory, "memory", 0},
	{"AllocMem", 0, "ALLOCMEM", "allocated MB per node", get_allocated_memory, "allocated_memory", 0},
	{"Gres", 'G', "GRES", "generic resources per node", get_generics, "gres", 0},
	{"GresUsed", 0, "GRES_USED", "those that jobs hold", get_used_generics, "gres_used", 0},
	{"Reason", 'E', "REASON", "why the nodes are unavailable", get_reason, "reason", 0},
	{"User", 'u', "USER", "who set the reason", get_reason_user, "reason_user", 0},
	{"TimeStamp", 'H', "TIMESTAMP", "when the reason was set", get_reason_time, "reason_time", 0},
	{"Paths", 0, "PATHS", "the fast paths or fallbacks in use", get_paths, "paths", 0},
	{"UserLong", 'U', "USER", "who set the reason, with the uid", get_reason_user_and_uid, NULL, 0},
	{"StateComplete", 0, "STATECOMPLETE", "the nodes' state, with every flag", get_complete_state, "state_complete", 0},
	{"Sockets", 'X', "SOCKETS", "sockets per node", get_sockets, "sockets", 0},
	{"Cores", 'Y', "CORES", "cores per socket", get_cores, "cores_per_socket", 0},
	{"Threads", 'Z', "THREADS", "threads per core", get_threads, "threads_per_core", 0},
	{"SocketCoreThread", 'z', "S:C:T", "those three together", get_topology, NULL, 0},
	{"Disk", 'd', "TMP_DISK", "MB of temporary disk per node", get_disk, "temporary_disk", 0},
	{"Weight", 'w', "WEIGHT", "lighter nodes are given out first", get_weight, "weight", 0},
	{"Features", 'f', "AVAIL_FEATURES", "the nodes' features", get_features, "features", 0},
	{"Features_Act", 'b', "ACTIVE_FEATURES", "those that are active", get_active_features, "active_features", 0},

	{"NodeHost", 'n', "HOSTNAMES", "the node's host name", get_host_name, NULL, DETAIL},
	{"NodeAddr", 'o', "NODE_ADDR", "the node's address", get_address, NULL, DETAIL},
	{"Port", 0, "PORT", "the port of the node's daemon", get_port, NULL, DETAIL},
	{"Version", 'v', "VERSION", "the version of the node's daemon", get_version, NULL, DETAIL},
	{"CPUsLoad", 'O', "CPU_LOAD", "the load over five minutes, at the last ping", get_load, NULL, SPANS},
	{"FreeMem", 'e', "FREE_MEM", "free MB, at the last ping", get_free_memory, NULL, SPANS},

	{"DefaultTime", 'L', "DEFAULTTIME", "the time limit of a job that gives none", get_default_time, NULL, 0},
	{"Size", 's', "JOB_SIZE", "the least and most nodes of a job", get_job_size, NULL, 0},
	{"Root", 'r', "ROOT", "whether only root may submit", get_root_only, NULL, 0},
	{"OverSubscribe", 'h', "OVERSUBSCRIBE", "whether jobs share CPUs", get_sharing, NULL, 0},
	{"Groups", 'g', "GROUPS", "the groups that may submit", get_groups, NULL, 0},
	{"AllocNodes", 'S', "ALLOCNODES", "the hosts that jobs may be submitted from", get_submit_hosts, NULL, 0},
	{"PriorityTier", 'p', "PRIO_TIER", "jobs of a higher tier go first", get_priority_tier, NULL, 0},
	{"Priority", 0, "PRIORITY", "the same", get_priority_tier, NULL, 0},
	{"Cluster", 'V', "CLUSTER", "the cluster's name", get_cluster, NULL, 0},

	{"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR", "its weight in jobs' priorities", get_job_factor, NULL, 0},
	{"PreemptMode", 'M', "PREEMPT_MODE", "what becomes of its jobs if they are preempted", get_preempt_mode, NULL, 0},
	{"MaxCPUsPerNode", 'B', "MAX_CPUS_PER_NODE", "always UNLIMITED", get_cpu_limit, NULL, 0},
	{"Reservation", 'i', "RESERVATION", "always empty: see -T", get_blank, NULL, 0},
	{"Comment", 0, "COMMENT", "always (null)", get_null, NULL, 0},
	{"Extra", 0, "EXTRA", "always (null)", get_null, NULL, 0},
	{0},
};
/* clang-format on */

const struct column_set node_columns = {
	.noun = "nodes",
	.columns = columns,
	.lacking = "",
	.all = "%a|%b|%c|%d|%e|%f|%g|%h|%l|%m|%n|%o|%p|%r|%s|%t|%u|%v|%w|%z|%A |%B |%C |%D |%E |%F "
	       "|%G |%H |%I |%L |%M |%N |%O |%P |%R |%S |%T |%U |%V |%X |%Y |%Z ",
};

DEFINE_NUMBER(get_partition_index, row_of(row)->partition_index)
DEFINE_NUMBER(get_first_node, row_of(row)->nodes.count ? row_of(row)->nodes.ranges[0].first : 0)
DEFINE_NUMBER(get_state_rank, node_state_rank(group_of(row)))

int node_sort_parse(struct sort *sort, const char *text, struct error *error)
{
	static const struct column as_configured = {.get = get_partition_index};
	static const struct column by_first_node = {.get = get_first_node};
	static const struct column by_state = {.get = get_state_rank};
	AUTO_FREE char *copy = xstrdup(text);
	int result = 0;

	for (char *rest = copy, *item; result == 0 && (item = strsep(&rest, ","));) {
		char *mark = strstr(item, "#P");
		size_t first = sort->count;

		if (mark)
			memmove(mark, mark + 1, strlen(mark));
		result = sort_parse(sort, &node_columns, item, error);
		for (size_t i = first; i < sort->count; i++) {
			struct sort_key *key = &sort->keys[i];

			if (key->column->letter == 'N') /* as text, cn4 would precede cn[0-3] */
				key->column = &by_first_node;
			else if (tolower(key->column->letter) == 't')
				key->column = &by_state;
			else if (mark && key->column->letter == 'P')
				key->column = &as_configured;
		}
	}
	return result;
}
