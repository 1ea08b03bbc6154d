/* The table of fields, and how each kind of value is written. */
#include "cli/stat/fields.h"

#include <inttypes.h>

#include "base/clock.h"

#define MEASURE(name) YH__MEASURE__MEASURE_##name

/* [DAYS-]HH:MM:SS, or MM:SS.mmm below an hour. */
static void write_time(struct buffer *text, uint64_t microseconds)
{
	unsigned seconds = microseconds / SECOND % 60, minutes = microseconds / SECOND / 60 % 60;
	uint64_t hours = microseconds / SECOND / 3600;

	if (hours >= 24)
		buffer_printf(text, "%" PRIu64 "-", hours / 24);
	if (hours)
		buffer_printf(text, "%02u:%02u:%02u", (unsigned)(hours % 24), minutes, seconds);
	else
		buffer_printf(text, "%02u:%02u.%03u", minutes, seconds,
			      (unsigned)(microseconds / MILLISECOND % 1000));
}

static void cell_amount(struct cell *cell, Yh__Measure measure, uint64_t value)
{
	bool is_count = measure == MEASURE(MAJOR_FAULTS) || measure == MEASURE(MINOR_FAULTS) ||
			measure == MEASURE(SWITCHES);

	cell->kind = CELL_NUMBER;
	cell->number = (int64_t)value;
	if (measure == MEASURE(CPU))
		write_time(&cell->text, value);
	else if (is_count || !value)
		buffer_printf(&cell->text, "%" PRIu64, value);
	else
		buffer_printf(&cell->text, "%" PRIu64 "K", howmany(value, KIB));
}

static void get_figure(const struct stat_field *field, const struct stat_row *row,
		       struct cell *cell)
{
	const Yh__Usage__Figure *figure = row->usage->figures[field->measure];
	enum statistic statistic = field->statistic;
	const Yh__Usage__Extreme *extreme = statistic >= MOST ? figure->most : figure->least;

	if (field->measure == MEASURE(PEAK_VM) && !figure->total) /* wait4 does not have it */
		cell_absent(cell, "");
	else if (statistic == TOTAL)
		cell_amount(cell, field->measure, figure->total);
	else if (statistic == MEAN)
		cell_amount(cell, field->measure, figure->total / row->usage->tasks);
	else if (statistic == LEAST || statistic == MOST)
		cell_amount(cell, field->measure, extreme->value);
	else if (statistic == LEAST_NODE || statistic == MOST_NODE)
		cell_text(cell, extreme->node ?: "");
	else
		cell_number(cell, extreme->task);
}

static void cell_optional(struct cell *cell, Yh__Measure like, bool is_known, uint64_t value)
{
	if (is_known)
		cell_amount(cell, like, value);
	else
		cell_absent(cell, "");
}

static void get_user_cpu(const struct stat_field *field UNUSED, const struct stat_row *row,
			 struct cell *cell)
{
	cell_optional(cell, MEASURE(CPU), row->usage->has_user_cpu, row->usage->user_cpu);
}

static void get_system_cpu(const struct stat_field *field UNUSED, const struct stat_row *row,
			   struct cell *cell)
{
	cell_optional(cell, MEASURE(CPU), row->usage->has_system_cpu, row->usage->system_cpu);
}

static void get_file_cache(const struct stat_field *field UNUSED, const struct stat_row *row,
			   struct cell *cell)
{
	cell_optional(cell, MEASURE(RSS), row->usage->has_file_cache, row->usage->file_cache);
}

static void get_id(const struct stat_field *field UNUSED, const struct stat_row *row,
		   struct cell *cell)
{
	buffer_printf(&cell->text, "%u.%u", row->job, row->usage->step);
}

static void get_tasks(const struct stat_field *field UNUSED, const struct stat_row *row,
		      struct cell *cell)
{
	cell_number(cell, row->usage->tasks);
}

static void get_running(const struct stat_field *field UNUSED, const struct stat_row *row,
			struct cell *cell)
{
	cell_number(cell, row->usage->running_tasks);
}

static void get_nodes(const struct stat_field *field UNUSED, const struct stat_row *row,
		      struct cell *cell)
{
	cell_number(cell, row->usage->nodes);
}

const char *stat_source(const Yh__Usage *usage)
{
	if (!usage->ebpf_nodes)
		return "proc";
	return usage->ebpf_nodes == usage->nodes ? "ebpf" : "mixed";
}

static void get_source(const struct stat_field *field UNUSED, const struct stat_row *row,
		       struct cell *cell)
{
	cell_text(cell, stat_source(row->usage));
}

/* clang-format off */
#define FIGURE(name, width, help, statistic, measure) \
	{name, width, help, get_figure, statistic, MEASURE(measure)}
#define EXTREME(name, width, help, statistic, measure) \
	FIGURE(name, width, help, statistic, measure), \
	FIGURE(name "Node", sizeof(name "Node") - 1, "that task's node", statistic##_NODE, measure), \
	FIGURE(name "Task", sizeof(name "Task") - 1, "its rank", statistic##_TASK, measure)
#define MAX_AND_AVE(stem, width, what, measure) \
	EXTREME("Max" stem, width, "the most of any task: " what, MOST, measure), \
	FIGURE("Ave" stem, width, "the mean over the tasks", MEAN, measure)

const struct stat_field stat_fields[] = {
	{"JobID", 12, "JOB.STEP", .get = get_id},
	MAX_AND_AVE("VMSize", 10, "peak virtual memory", PEAK_VM),
	MAX_AND_AVE("RSS", 10, "peak resident memory", PEAK_RSS),
	EXTREME("MinRSS", 10, "the least peak resident memory of any task", LEAST, PEAK_RSS),
	FIGURE("TotalRSS", 10, "resident memory now, of all tasks", TOTAL, RSS),
	{"FileCache", 10, "file cache now, where a memory cgroup counts it", .get = get_file_cache},
	MAX_AND_AVE("Pages", 8, "major page faults", MAJOR_FAULTS),
	MAX_AND_AVE("MinorFaults", 14, "minor page faults", MINOR_FAULTS),
	EXTREME("MinCPU", 10, "the least CPU time of any task", LEAST, CPU),
	MAX_AND_AVE("CPU", 10, "CPU time", CPU),
	FIGURE("TotalCPU", 10, "CPU time of all tasks", TOTAL, CPU),
	{"UserCPU", 10, "the part of that in user mode", .get = get_user_cpu},
	{"SystemCPU", 10, "and in the kernel", .get = get_system_cpu},
	MAX_AND_AVE("DiskRead", 12, "bytes read from storage", READ),
	FIGURE("TotalDiskRead", 13, "the sum over the tasks", TOTAL, READ),
	MAX_AND_AVE("DiskWrite", 12, "bytes written to storage", WRITTEN),
	FIGURE("TotalDiskWrite", 14, "the sum over the tasks", TOTAL, WRITTEN),
	MAX_AND_AVE("Switches", 11, "context switches", SWITCHES),
	{"NTasks", 8, "the tasks that these figures cover", .get = get_tasks},
	{"NRunning", 8, "those of them that have not exited", .get = get_running},
	{"NNodes", 8, "the nodes that these figures cover", .get = get_nodes},
	{"Source", 6, "ebpf, proc (with wait4) or mixed", .get = get_source},
	{0},
};
/* clang-format on */

const char *stat_field_read(const struct stat_field *field, const struct stat_row *row,
			    struct cell *cell)
{
	cell->kind = CELL_TEXT;
	buffer_clear(&cell->text);
	field->get(field, row, cell);
	return buffer_text(&cell->text);
}
