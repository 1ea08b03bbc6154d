/* The table of fields, and how each kind of value is written. */
#include "cli/stat/fields.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cli/job/id.h"

#define MEASURE(name) YH__MEASURE__MEASURE_##name

/* A figure's field has one of these for its `manner`, and a measure for its `subject`. */
enum statistic { TOTAL, MEAN, LEAST, LEAST_NODE, LEAST_TASK, MOST, MOST_NODE, MOST_TASK };

static const Yh__Usage *usage_of(const void *row)
{
	return ((const struct stat_row *)row)->usage;
}

/* [DAYS-]HH:MM:SS */
static void write_clock(struct buffer *text, uint64_t seconds)
{
	uint64_t hours = seconds / 3600;

	if (hours >= 24)
		buffer_printf(text, "%" PRIu64 "-", hours / 24);
	buffer_printf(text, "%02u:%02u:%02u", (unsigned)(hours % 24), (unsigned)(seconds / 60 % 60),
		      (unsigned)(seconds % 60));
}

/* The same, but MM:SS.mmm below an hour. */
static void write_time(struct buffer *text, uint64_t microseconds)
{
	uint64_t seconds = microseconds / SECOND;

	if (seconds >= 3600)
		write_clock(text, seconds);
	else
		buffer_printf(text, "%02u:%02u.%03u", (unsigned)(seconds / 60),
			      (unsigned)(seconds % 60),
			      (unsigned)(microseconds / MILLISECOND % 1000));
}

static void cell_amount(struct cell *cell, Yh__Measure measure, uint64_t value)
{
	bool is_memory = measure == MEASURE(RSS) || measure == MEASURE(PEAK_RSS) ||
			 measure == MEASURE(PEAK_VM);

	cell->kind = CELL_NUMBER;
	cell->number = (int64_t)value;
	if (measure == MEASURE(CPU))
		write_time(&cell->text, value);
	else if (!is_memory || !value)
		buffer_printf(&cell->text, "%" PRIu64, value);
	else
		buffer_printf(&cell->text, "%" PRIu64 "K", howmany(value, KIB));
}

void cell_cpu_time(struct cell *cell, uint64_t microseconds)
{
	cell_amount(cell, MEASURE(CPU), microseconds);
}

static void get_figure(const struct sheet_field *field, const void *row, struct cell *cell)
{
	const Yh__Usage__Figure *figure = usage_of(row)->figures[field->subject];
	enum statistic statistic = field->manner;
	const Yh__Usage__Extreme *extreme = statistic >= MOST ? figure->most : figure->least;

	if (statistic == TOTAL)
		cell_amount(cell, field->subject, figure->total);
	else if (statistic == MEAN)
		cell_amount(cell, field->subject, figure->total / usage_of(row)->tasks);
	else if (statistic == LEAST || statistic == MOST)
		cell_amount(cell, field->subject, extreme->value);
	else if (statistic == LEAST_NODE || statistic == MOST_NODE)
		cell_text(cell, extreme->node ?: "");
	else
		cell_number(cell, extreme->task);
	/* wait4 does not have it. A blank would shift the columns for whoever splits at spaces. */
	if (field->subject == MEASURE(PEAK_VM) && !figure->total)
		cell->kind = CELL_ABSENT;
}

/* clang-format off */
/* Slurm's "trackable resources", in its order. Energy is never measured. */
static const struct resource {
	const char *name;
	Yh__Measure measure;
	bool is_energy;
} resources_in[] = {
	{"cpu", .measure = MEASURE(CPU)},
	{"energy", .is_energy = true},
	{"fs/disk", .measure = MEASURE(READ)},
	{"mem", .measure = MEASURE(PEAK_RSS)},
	{"pages", .measure = MEASURE(MAJOR_FAULTS)},
	{"vmem", .measure = MEASURE(PEAK_VM)},
	{0},
}, resources_out[] = {
	{"energy", .is_energy = true},
	{"fs/disk", .measure = MEASURE(WRITTEN)},
	{0},
};
/* clang-format on */

static void write_resource(struct buffer *text, const struct resource *resource,
			   enum statistic statistic, const void *row)
{
	const struct sheet_field part = {.manner = statistic, .subject = resource->measure};
	bool is_amount =
		statistic == TOTAL || statistic == MEAN || statistic == LEAST || statistic == MOST;
	AUTO_CELL struct cell value = {0};

	if (resource->is_energy && !is_amount)
		return;
	buffer_printf(text, "%s%s=", buffer_size(text) ? "," : "", resource->name);
	if (!resource->is_energy)
		get_figure(&part, row, &value);
	if (resource->is_energy)
		buffer_append_text(text, "0");
	else if (is_amount && resource->measure == MEASURE(CPU))
		write_clock(text, value.number / SECOND);
	else
		buffer_append_text(text, buffer_text(&value.text));
}

static void get_resources(const struct sheet_field *field, const void *row, struct cell *cell)
{
	const struct resource *resource =
		field->subject == MEASURE(READ) ? resources_in : resources_out;

	for (; resource->name; resource++)
		write_resource(&cell->text, resource, field->manner, row);
}

static void get_zero(const struct sheet_field *field UNUSED, const void *row UNUSED,
		     struct cell *cell)
{
	cell_absent(cell, "0");
}

static void get_unknown(const struct sheet_field *field UNUSED, const void *row UNUSED,
			struct cell *cell)
{
	cell_absent(cell, "Unknown");
}

static void cell_optional(struct cell *cell, Yh__Measure like, bool is_known, uint64_t value)
{
	if (is_known)
		cell_amount(cell, like, value);
	else
		cell_absent(cell, "");
}

static void get_user_cpu(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	cell_optional(cell, MEASURE(CPU), usage_of(row)->has_user_cpu, usage_of(row)->user_cpu);
}

static void get_system_cpu(const struct sheet_field *field UNUSED, const void *row,
			   struct cell *cell)
{
	cell_optional(cell, MEASURE(CPU), usage_of(row)->has_system_cpu, usage_of(row)->system_cpu);
}

static void get_file_cache(const struct sheet_field *field UNUSED, const void *row,
			   struct cell *cell)
{
	cell_optional(cell, MEASURE(RSS), usage_of(row)->has_file_cache, usage_of(row)->file_cache);
}

static void get_id(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	buffer_printf(&cell->text, "%u.%s", ((const struct stat_row *)row)->job,
		      step_name(usage_of(row)->step, (char[STEP_NAME_SIZE]){0}));
}

static void get_tasks(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	cell_number(cell, usage_of(row)->tasks);
}

static void get_running(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	cell_number(cell, usage_of(row)->running_tasks);
}

static void get_nodes(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	cell_number(cell, usage_of(row)->nodes);
}

static void get_node_names(const struct sheet_field *field UNUSED, const void *row,
			   struct cell *cell)
{
	cell_text(cell, usage_of(row)->node_names ?: "");
}

static void get_pids(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	if (!usage_of(row)->n_pids)
		cell_absent(cell, "");
	for (size_t i = 0; i < usage_of(row)->n_pids; i++)
		buffer_printf(&cell->text, "%s%u", i ? "," : "", usage_of(row)->pids[i]);
}

bool stat_field_is_by_node(const struct sheet_field *field)
{
	return field->get == get_pids;
}

const char *stat_source(const Yh__Usage *usage)
{
	if (!usage->ebpf_nodes)
		return "proc";
	return usage->ebpf_nodes == usage->nodes ? "ebpf" : "mixed";
}

static void get_source(const struct sheet_field *field UNUSED, const void *row, struct cell *cell)
{
	cell_text(cell, stat_source(usage_of(row)));
}

/* clang-format off */
#define FIGURE(name, width, help, statistic, measure) \
	{name, width, help, get_figure, .manner = statistic, MEASURE(measure)}
#define WHOSE(name, node_width, task_width, statistic, measure) \
	FIGURE(name "Node", node_width, "that task's node", statistic##_NODE, measure), \
	FIGURE(name "Task", task_width, "its rank", statistic##_TASK, measure)
#define EXTREME(name, width, help, statistic, measure) \
	FIGURE(name, width, help, statistic, measure), \
	WHOSE(name, sizeof(name "Node") - 1, sizeof(name "Task") - 1, statistic, measure)
#define MAX_AND_AVE(stem, width, what, measure) \
	EXTREME("Max" stem, width, "the most of any task: " what, MOST, measure), \
	FIGURE("Ave" stem, width, "the mean over the tasks", MEAN, measure)
#define RESOURCE(name, help, statistic, measure) \
	{name, sizeof(name) - 1, help, get_resources, .manner = statistic, MEASURE(measure)}
#define RESOURCES(stem, what, measure) \
	RESOURCE(stem "Ave", "the mean over the tasks, as a list: " what, MEAN, measure), \
	RESOURCE(stem "Max", "of each, the most of any task", MOST, measure), \
	RESOURCE(stem "MaxNode", "those tasks' nodes", MOST_NODE, measure), \
	RESOURCE(stem "MaxTask", "their ranks", MOST_TASK, measure), \
	RESOURCE(stem "Min", "of each, the least of any task", LEAST, measure), \
	RESOURCE(stem "MinNode", "those tasks' nodes", LEAST_NODE, measure), \
	RESOURCE(stem "MinTask", "their ranks", LEAST_TASK, measure), \
	RESOURCE(stem "Tot", "of each, the sum over the tasks", TOTAL, measure)

/* The widths are sstat's, since scripts cut its table by position. */
const struct sheet_field stat_fields[] = {
	{"JobID", -12, "JOB.STEP", .get = get_id},
	FIGURE("MaxVMSize", 10, "the most of any task: peak virtual memory", MOST, PEAK_VM),
	WHOSE("MaxVMSize", 14, 14, MOST, PEAK_VM),
	FIGURE("AveVMSize", 10, "the mean over the tasks", MEAN, PEAK_VM),
	MAX_AND_AVE("RSS", 10, "peak resident memory", PEAK_RSS),
	EXTREME("MinRSS", 10, "the least peak resident memory of any task", LEAST, PEAK_RSS),
	FIGURE("TotalRSS", 10, "resident memory now, of all tasks", TOTAL, RSS),
	{"FileCache", 10, "file cache now, where a memory cgroup counts it", .get = get_file_cache},
	FIGURE("MaxPages", 8, "the most of any task: major page faults", MOST, MAJOR_FAULTS),
	WHOSE("MaxPages", 12, 14, MOST, MAJOR_FAULTS),
	FIGURE("AvePages", 10, "the mean over the tasks", MEAN, MAJOR_FAULTS),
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
	RESOURCES("TRESUsageIn", "CPU, reads, peak memory, faults", READ),
	RESOURCES("TRESUsageOut", "writes", WRITTEN),
	{"AveCPUFreq", 10, "not measured: always 0", .get = get_zero},
	{"ReqCPUFreq", 10, "never set: always Unknown", .get = get_unknown},
	{"ReqCPUFreqMin", 13, "likewise", .get = get_unknown},
	{"ReqCPUFreqMax", 13, "likewise", .get = get_unknown},
	{"ReqCPUFreqGov", 13, "likewise", .get = get_unknown},
	{"ConsumedEnergy", 14, "not measured: always 0", .get = get_zero},
	{"ConsumedEnergyRaw", 17, "likewise", .get = get_zero},
	{"NTasks", 8, "the tasks that these figures cover", .get = get_tasks},
	{"NRunning", 8, "those of them that have not exited", .get = get_running},
	{"NNodes", 8, "the nodes that these figures cover", .get = get_nodes},
	{"Nodelist", 20, "their names", .get = get_node_names},
	{"Pids", 20, "the living processes; naming it gives a row for each node", .get = get_pids},
	{"Source", 6, "ebpf, proc (with wait4) or mixed", .get = get_source},
	{0},
};
/* clang-format on */
