/*
 * The keys of `yhcontrol show partition`: today's, and the manual's Priority and Shared. No value
 * is empty or has a blank in it, since programs split the record at blanks.
 */
#include <string.h>

#include "cli/info/cells.h"
#include "cli/info/columns.h"
#include "cli/info/resources.h"
#include "cli/table/record.h"

#define DEFINE_FLAG(name, member) DEFINE_TEXT(name, partition_of(row)->member ? "YES" : "NO", "")

DEFINE_FLAG(get_default, is_default)
DEFINE_FLAG(get_hidden, hidden)
DEFINE_FLAG(get_root_only, root_only)
DEFINE_FLAG(get_root_is_barred, disable_root_jobs)
DEFINE_TEXT(get_groups, partition_of(row)->allow_groups, "ALL")
/* Of each pair only one is shown. */
DEFINE_TEXT(get_accounts, partition_of(row)->allow_accounts,
	    partition_of(row)->deny_accounts ? "" : "ALL")
DEFINE_TEXT(get_denied_accounts, partition_of(row)->deny_accounts, "")
DEFINE_TEXT(get_qos, partition_of(row)->allow_qos, partition_of(row)->deny_qos ? "" : "ALL")
DEFINE_TEXT(get_denied_qos, partition_of(row)->deny_qos, "")
DEFINE_TEXT(get_submit_hosts, partition_of(row)->alloc_nodes, "ALL")
DEFINE_TEXT(get_alternate, partition_of(row)->alternate, "")
DEFINE_TEXT(get_nodes, *partition_of(row)->nodes ? partition_of(row)->nodes : NULL, "(null)")
DEFINE_NUMBER(get_min_nodes, partition_of(row)->min_nodes)
DEFINE_NUMBER(get_grace_time, partition_of(row)->grace_time)
DEFINE_NUMBER(get_total_cpus, tally_total(&row_of(row)->cpu_tally))
DEFINE_GETTER(get_resources, resources_put_configured(row, true, cell))
DEFINE_GETTER(get_max_time, cell_full_duration(cell, partition_of(row)->max_time, "UNLIMITED"))

/* For what no partition can have otherwise. */
DEFINE_TEXT(get_no, "NO", "")
DEFINE_TEXT(get_null, NULL, "(null)")
DEFINE_TEXT(get_none, NULL, "NONE")
DEFINE_TEXT(get_own_qos, partition_of(row)->qos, "N/A")

static void get_state(const void *row, struct cell *cell)
{
	static const char *const names[] = {"UP", "DOWN", "DRAIN", "INACTIVE"};
	const char *state = partition_of(row)->state, *name = state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strncasecmp(names[i], state, strlen(state)) == 0)
			name = names[i];
	cell_text(cell, name);
}

static void get_default_time(const void *row, struct cell *cell)
{
	if (partition_of(row)->default_time)
		cell_full_duration(cell, partition_of(row)->default_time, "UNLIMITED");
	else
		cell_absent(cell, "NONE");
}

static void put_limit(struct cell *cell, uint32_t limit)
{
	if (limit == UINT32_MAX)
		cell_absent(cell, "UNLIMITED");
	else
		cell_number(cell, limit);
}

DEFINE_GETTER(get_max_nodes, put_limit(cell, partition_of(row)->max_nodes))

static void get_over_time(const void *row, struct cell *cell)
{
	if (partition_of(row)->has_over_time_limit)
		put_limit(cell, partition_of(row)->over_time_limit);
	else
		cell_absent(cell, "NONE");
}

/* Only one key of each pair is shown: that for a node, unless there is an amount for a CPU. */
static void put_memory(struct cell *cell, uint32_t amount, bool is_per_cpu, bool for_cpu)
{
	if (for_cpu == (amount && is_per_cpu))
		put_limit(cell, amount ?: UINT32_MAX);
	else
		cell_absent(cell, "");
}

#define DEFINE_MEMORY(name, member, for_cpu)                            \
	DEFINE_GETTER(name, put_memory(cell, partition_of(row)->member, \
				       partition_of(row)->member##_is_per_cpu, for_cpu))
DEFINE_MEMORY(get_default_per_cpu, default_memory, true)
DEFINE_MEMORY(get_default_per_node, default_memory, false)
DEFINE_MEMORY(get_max_per_cpu, max_memory, true)
DEFINE_MEMORY(get_max_per_node, max_memory, false)

#define NEW_LINE .traits = RECORD_NEW_LINE
static const struct column columns[] = {
	{"PartitionName", .get = get_partition_name, .key = "name"},
	{"AllowGroups", .get = get_groups, .key = "allow_groups", NEW_LINE},
	{"AllowAccounts", .get = get_accounts, .key = "allow_accounts"},
	{"DenyAccounts", .get = get_denied_accounts, .key = "deny_accounts"},
	{"AllowQos", .get = get_qos, .key = "allow_qos"},
	{"DenyQos", .get = get_denied_qos, .key = "deny_qos"},
	{"AllocNodes", .get = get_submit_hosts, .key = "alloc_nodes", NEW_LINE},
	{"Alternate", .get = get_alternate, .key = "alternate"},
	{"Default", .get = get_default, .key = "default"},
	{"QoS", .get = get_own_qos, .key = "qos"},
	{"DefaultTime", .get = get_default_time, .key = "default_time_seconds", NEW_LINE},
	{"DisableRootJobs", .get = get_root_is_barred, .key = "disable_root_jobs"},
	{"ExclusiveUser", .get = get_no},
	{"GraceTime", .get = get_grace_time, .key = "grace_time_seconds"},
	{"Hidden", .get = get_hidden, .key = "hidden"},
	{"MaxNodes", .get = get_max_nodes, .key = "max_nodes", NEW_LINE},
	{"MaxTime", .get = get_max_time, .key = "time_limit_seconds"},
	{"MinNodes", .get = get_min_nodes, .key = "min_nodes"},
	{"LLN", .get = get_no},
	{"MaxCPUsPerNode", .get = get_cpu_limit},
	{"Nodes", .get = get_nodes, .key = "nodes", NEW_LINE},
	{"PriorityJobFactor", .get = get_job_factor, .key = "priority_job_factor", NEW_LINE},
	{"PriorityTier", .get = get_priority_tier, .key = "priority_tier"},
	{"Priority", .get = get_priority_tier},
	{"RootOnly", .get = get_root_only, .key = "root_only"},
	{"ReqResv", .get = get_no},
	{"OverSubscribe", .get = get_sharing, .key = "oversubscribe"},
	{"Shared", .get = get_sharing},
	{"OverTimeLimit", .get = get_over_time, .key = "over_time_minutes", NEW_LINE},
	{"PreemptMode", .get = get_preempt_mode, .key = "preempt_mode"},
	{"State", .get = get_state, .key = "state", NEW_LINE},
	{"TotalCPUs", .get = get_total_cpus, .key = "cpus"},
	{"TotalNodes", .get = get_node_count, .key = "node_count"},
	{"SelectTypeParameters", .get = get_none},
	{"JobDefaults", .get = get_null, NEW_LINE},
	{"DefMemPerCPU", .get = get_default_per_cpu, .key = "default_memory_per_cpu", NEW_LINE},
	{"DefMemPerNode", .get = get_default_per_node, .key = "default_memory_per_node", NEW_LINE},
	{"MaxMemPerCPU", .get = get_max_per_cpu, .key = "max_memory_per_cpu"},
	{"MaxMemPerNode", .get = get_max_per_node, .key = "max_memory_per_node"},
	{"TRES", .get = get_resources, .key = "resources", NEW_LINE},
	{0},
};

const struct column_set partition_record_columns = {
	.noun = "partitions",
	.columns = columns,
	.lacking = "",
};
