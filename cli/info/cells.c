/* The values that are shown alike in tables and in records. */
#include "cli/info/cells.h"

#include "base/set/hostlist.h"

const Yh__NodeList__Group *group_of(const void *row)
{
	static const Yh__NodeList__Group none = YH__NODE_LIST__GROUP__INIT;

	return row_of(row)->group ?: &none;
}

const Yh__NodeList__Host *host_of(const void *row)
{
	static const Yh__NodeList__Host none = YH__NODE_LIST__HOST__INIT;

	return group_of(row)->host ?: &none;
}

const Yh__Platform *platform_of(const void *row)
{
	static const Yh__Platform none = YH__PLATFORM__INIT;

	return host_of(row)->platform ?: &none;
}

#define NUMBER(name, value)                                  \
	void name(const void *row UNUSED, struct cell *cell) \
	{                                                    \
		cell_number(cell, value);                    \
	}
#define TEXT(name, value, absent)                            \
	void name(const void *row UNUSED, struct cell *cell) \
	{                                                    \
		cell_text_or(cell, value, absent);           \
	}

TEXT(get_partition_name, partition_of(row)->name, "")
TEXT(get_sharing, partition_of(row)->sharing, "")
NUMBER(get_priority_tier, partition_of(row)->priority_tier)
NUMBER(get_job_factor, partition_of(row)->job_factor)
TEXT(get_preempt_mode, partition_of(row)->preempt_mode, "")

/* No partition can be configured otherwise. */
TEXT(get_cpu_limit, NULL, "UNLIMITED")

NUMBER(get_node_count, rangeset_size(&row_of(row)->nodes))
NUMBER(get_cpus, group_of(row)->cpus)
NUMBER(get_allocated_cpus, group_of(row)->allocated_cpus)
NUMBER(get_sockets, group_of(row)->sockets)
NUMBER(get_cores, group_of(row)->cores_per_socket)
NUMBER(get_threads, group_of(row)->threads_per_core)
NUMBER(get_memory, group_of(row)->memory)
NUMBER(get_allocated_memory, group_of(row)->allocated_memory)
NUMBER(get_disk, group_of(row)->temporary_disk)
NUMBER(get_weight, group_of(row)->weight)
NUMBER(get_port, host_of(row)->port)
TEXT(get_features, group_of(row)->features, "(null)")
TEXT(get_active_features, group_of(row)->active_features, "(null)")
TEXT(get_generics, group_of(row)->generics, "(null)")
TEXT(get_used_generics, group_of(row)->used_generics, "(null)")
TEXT(get_paths, group_of(row)->paths, "(null)")
TEXT(get_host_name, host_of(row)->name, "")
TEXT(get_address, host_of(row)->address, "")
TEXT(get_version, platform_of(row)->version, "N/A")

void get_node_list(const void *row, struct cell *cell)
{
	AUTO(hostlist) names = hostlist_create();

	RANGESET_FOR_EACH(index, &row_of(row)->nodes)
		hostlist_append(names, row_of(row)->view->nodes[index].name);

	AUTO_FREE char *expression = hostlist_format(names);

	cell_text(cell, expression);
}

/* Of a figure that nodes report. It is empty if `least` is above `most`. */
struct span {
	uint32_t least, most;
};

static void widen(struct span *span, const Yh__NodeList__Group *group, size_t offset)
{
	if (!group->host || !group->host->vitals)
		return;
	uint32_t figure = *(const uint32_t *)((const char *)group->host->vitals + offset);

	*span = (struct span){MIN(span->least, figure), MAX(span->most, figure)};
}

/* It sorts by its low end. A row that is yet to be given nodes has only its group. */
static void put_span(const struct node_row *row, size_t offset, int decimals, struct cell *cell)
{
	struct span span = {UINT32_MAX, 0};
	double scale = decimals ? 100 : 1;

	widen(&span, group_of(row), offset);
	RANGESET_FOR_EACH(index, &row->nodes)
		widen(&span, row->view->nodes[index].group, offset);
	if (span.least > span.most) {
		cell_absent(cell, "N/A");
		return;
	}
	cell->kind = CELL_NUMBER;
	cell->number = span.least;
	buffer_printf(&cell->text, "%.*f", decimals, span.least / scale);
	if (span.most > span.least)
		buffer_printf(&cell->text, "-%.*f", decimals, span.most / scale);
}

void get_load(const void *row, struct cell *cell)
{
	put_span(row, offsetof(Yh__Vitals, load), 2, cell);
}

void get_free_memory(const void *row, struct cell *cell)
{
	put_span(row, offsetof(Yh__Vitals, free_memory), 0, cell);
}
