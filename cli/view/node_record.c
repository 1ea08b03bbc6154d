/* The table of a node's keys, and their getters. */
#include "cli/view/node_record.h"

#include "base/text/date.h"
#include "cli/table/record.h"

static const struct viewed_node *node_of(const struct node_record *record)
{
	return &record->view->nodes[record->index];
}

static void get_name(const void *row, struct cell *cell)
{
	cell_text(cell, node_of(row)->name);
}

static void get_allocated_cpus(const void *row, struct cell *cell)
{
	cell_number(cell, node_of(row)->group->allocated_cpus);
}

static void get_cpus(const void *row, struct cell *cell)
{
	cell_number(cell, node_of(row)->group->cpus);
}

static void get_memory(const void *row, struct cell *cell)
{
	cell_number(cell, node_of(row)->group->memory);
}

static void get_allocated_memory(const void *row, struct cell *cell)
{
	cell_number(cell, node_of(row)->group->allocated_memory);
}

static void get_state(const void *row, struct cell *cell)
{
	const Yh__NodeList__Group *group = node_of(row)->group;
	enum node_state state = node_state(group);

	if (state == NODE_DRAINING && !group->allocated_cpus)
		state = NODE_IDLE;
	if ((state == NODE_ALLOCATED_COMPLETING || state == NODE_DRAINING) &&
	    group->allocated_cpus < group->cpus)
		state = NODE_MIXED;
	buffer_printf(&cell->text, "%s%s%s%s", node_state_names(state)->record,
		      group->completing ? "+COMPLETING" : "", group->drain ? "+DRAIN" : "",
		      group->not_responding ? "+NOT_RESPONDING" : "");
}

static void get_partitions(const void *row, struct cell *cell)
{
	const struct node_record *record = row;

	for (size_t i = 0; i < record->view->partition_count; i++) {
		const struct viewed_partition *partition = &record->view->partitions[i];

		if (rangeset_contains(&partition->nodes, record->index))
			buffer_printf(&cell->text, "%s%s", buffer_size(&cell->text) ? "," : "",
				      partition->facts->name);
	}
	if (!buffer_size(&cell->text))
		cell_absent(cell, "");
}

static void text_or_null(struct cell *cell, const char *text)
{
	if (text)
		cell_text(cell, text);
	else
		cell_absent(cell, "(null)");
}

static void get_generics(const void *row, struct cell *cell)
{
	text_or_null(cell, node_of(row)->group->generics);
}

static void get_used_generics(const void *row, struct cell *cell)
{
	text_or_null(cell, node_of(row)->group->used_generics);
}

static void get_paths(const void *row, struct cell *cell)
{
	text_or_null(cell, node_of(row)->group->paths);
}

static void get_reason(const void *row, struct cell *cell)
{
	const Yh__NodeList__Group *group = node_of(row)->group;
	char date[DATE_TEXT_SIZE];

	if (!group->reason) {
		cell_absent(cell, "");
		return;
	}
	cell_text(cell, group->reason);
	if (group->reason_user && group->reason_time)
		buffer_printf(&cell->text, " [%s@%s]", group->reason_user,
			      date_format(group->reason_time / SECOND, date));
}

static const struct column columns[] = {
	{"NodeName", .get = get_name, .key = "name"},
	{"CPUAlloc", .get = get_allocated_cpus, .key = "allocated_cpus", .traits = RECORD_NEW_LINE},
	{"CPUTot", .get = get_cpus, .key = "cpus"},
	{"Gres", .get = get_generics, .key = "gres", .traits = RECORD_NEW_LINE},
	{"GresUsed", .get = get_used_generics, .key = "gres_used"},
	{"RealMemory", .get = get_memory, .key = "memory", .traits = RECORD_NEW_LINE},
	{"AllocMem", .get = get_allocated_memory, .key = "allocated_memory"},
	{"State", .get = get_state, .key = "state", .traits = RECORD_NEW_LINE},
	{"Partitions", .get = get_partitions, .key = "partitions", .traits = RECORD_NEW_LINE},
	{"Paths", .get = get_paths, .key = "paths", .traits = RECORD_NEW_LINE},
	{"Reason", .get = get_reason, .key = "reason", .traits = RECORD_NEW_LINE},
	{0},
};

const struct column_set node_record_columns = {.noun = "nodes", .columns = columns, .lacking = ""};
