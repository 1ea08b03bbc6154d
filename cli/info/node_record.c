/* The keys of `yhcontrol show node`: today's, and the manual's CPUErr and Features. */
#include "base/text/date.h"
#include "cli/info/cells.h"
#include "cli/info/columns.h"
#include "cli/info/resources.h"
#include "cli/table/record.h"

static const Yh__Vitals *vitals_of(const void *row)
{
	static const Yh__Vitals none = YH__VITALS__INIT;

	return host_of(row)->vitals ?: &none;
}

DEFINE_TEXT(get_architecture, platform_of(row)->architecture, "")
DEFINE_TEXT(get_system, platform_of(row)->system, "N/A")
DEFINE_TEXT(get_kernel, platform_of(row)->release, "")
DEFINE_TEXT(get_not_applicable, NULL, "N/A")
DEFINE_NUMBER(get_zero, 0)
DEFINE_NUMBER(get_one, 1)
DEFINE_GETTER(get_state, node_state_spell_out(group_of(row), &cell->text))
DEFINE_GETTER(get_boot_time, cell_moment(cell, vitals_of(row)->booted, "None"))
DEFINE_GETTER(get_start_time, cell_moment(cell, vitals_of(row)->started, "None"))
DEFINE_GETTER(get_configured, resources_put_configured(row, false, cell))
DEFINE_GETTER(get_allocated, resources_put_allocated(row, cell))

static void get_partitions(const void *row, struct cell *cell)
{
	const struct node_view *view = row_of(row)->view;

	for (size_t i = 0; i < view->partition_count; i++)
		if (rangeset_contains(&view->partitions[i].nodes, row_of(row)->nodes.ranges->first))
			buffer_printf(&cell->text, "%s%s", buffer_size(&cell->text) ? "," : "",
				      view->partitions[i].facts->name);
	if (!buffer_size(&cell->text))
		cell_absent(cell, "");
}

static void get_reason(const void *row, struct cell *cell)
{
	const Yh__NodeList__Group *group = group_of(row);
	char date[DATE_TEXT_SIZE];

	cell_text_or(cell, group->reason, "");
	if (group->reason && group->reason_user && group->reason_time)
		buffer_printf(&cell->text, " [%s@%s]", group->reason_user,
			      date_format(group->reason_time / SECOND, date));
}

#define NEW_LINE .traits = RECORD_NEW_LINE
static const struct column columns[] = {
	{"NodeName", .get = get_node_list, .key = "name"},
	{"Arch", .get = get_architecture, .key = "architecture"},
	{"CoresPerSocket", .get = get_cores, .key = "cores_per_socket"},
	{"CPUAlloc", .get = get_allocated_cpus, .key = "allocated_cpus", NEW_LINE},
	{"CPUErr", .get = get_zero},
	{"CPUEfctv", .get = get_cpus},
	{"CPUTot", .get = get_cpus, .key = "cpus"},
	{"CPULoad", .get = get_load, .key = "load_hundredths"},
	{"AvailableFeatures", .get = get_features, .key = "features", NEW_LINE},
	{"ActiveFeatures", .get = get_active_features, .key = "active_features", NEW_LINE},
	{"Features", .get = get_active_features, NEW_LINE},
	{"Gres", .get = get_generics, .key = "gres", NEW_LINE},
	{"GresUsed", .get = get_used_generics, .key = "gres_used"},
	{"NodeAddr", .get = get_address, .key = "address", NEW_LINE},
	{"NodeHostName", .get = get_host_name, .key = "host_name"},
	{"Port", .get = get_port, .key = "port"},
	{"Version", .get = get_version, .key = "version"},
	{"OS", .get = get_system, .key = "system", NEW_LINE},
	{"Kernel", .get = get_kernel, .key = "kernel"},
	{"RealMemory", .get = get_memory, .key = "memory", NEW_LINE},
	{"AllocMem", .get = get_allocated_memory, .key = "allocated_memory"},
	{"FreeMem", .get = get_free_memory, .key = "free_memory"},
	{"Sockets", .get = get_sockets, .key = "sockets"},
	{"Boards", .get = get_one},
	{"State", .get = get_state, .key = "state", NEW_LINE},
	{"ThreadsPerCore", .get = get_threads, .key = "threads_per_core"},
	{"TmpDisk", .get = get_disk, .key = "temporary_disk"},
	{"Weight", .get = get_weight, .key = "weight"},
	{"Owner", .get = get_not_applicable},
	{"MCS_label", .get = get_not_applicable},
	{"Partitions", .get = get_partitions, .key = "partitions", NEW_LINE},
	{"BootTime", .get = get_boot_time, .key = "boot_time", NEW_LINE},
	{"SlurmdStartTime", .get = get_start_time, .key = "daemon_start_time"},
	{"CfgTRES", .get = get_configured, NEW_LINE},
	{"AllocTRES", .get = get_allocated, NEW_LINE},
	{"Paths", .get = get_paths, .key = "paths", NEW_LINE},
	{"Reason", .get = get_reason, .key = "reason", NEW_LINE},
	{0},
};

const struct column_set node_record_columns = {.noun = "nodes", .columns = columns, .lacking = ""};
