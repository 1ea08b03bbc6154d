/* The table of fields. A step leaves empty those that only a job has, as in sacct. */
#include "cli/acct/fields.h"

#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text/duration.h"
#include "cli/view/job_states.h"

/* A field's `manner`. */
enum { OF_ANY, OF_JOBS, FROM_STEPS };

typedef void acct_getter(const struct acct_row *row, struct cell *cell);

#define GETTER(name, body)                                              \
	static void name(const struct acct_row *row, struct cell *cell) \
	{                                                               \
		body;                                                   \
	}

static const Yh__Component *component_of(const struct acct_row *row)
{
	return row->component < 0 ? NULL : row->job->components->each[row->component];
}

/* A member that a step, a component and a job all have. */
#define OWN(member)                                      \
	(row->step	     ? row->step->member         \
	 : component_of(row) ? component_of(row)->member \
			     : row->job->member)
#define TIMED(member) (row->step ? row->step->member : row->job->member)

void write_memory(struct buffer *text, uint64_t bytes, char unit)
{
	static const char units[] = "KMGTP";
	unsigned shift = 10;

	while (units[shift / 10] &&
	       (unit ? units[shift / 10 - 1] != unit : bytes % (1ull << (shift + 10)) == 0))
		shift += 10;
	if (!bytes)
		buffer_append_text(text, "0");
	else if (bytes % (1ull << shift) == 0)
		buffer_printf(text, "%" PRIu64 "%c", bytes >> shift, units[shift / 10 - 1]);
	else
		buffer_printf(text, "%.2f%c", (double)bytes / (double)(1ull << shift),
			      units[shift / 10 - 1]);
}

static void put_memory(const struct acct_row *row, struct cell *cell, uint64_t bytes)
{
	cell->kind = CELL_NUMBER;
	cell->number = (int64_t)bytes;
	write_memory(&cell->text, bytes, row->options->unit);
}

static void put_span(struct cell *cell, int64_t time)
{
	cell_full_duration(cell, MIN(MAX(time, 0) / SECOND, DURATION_UNLIMITED - 1), "");
}

static void put_cpu(struct cell *cell, uint64_t time)
{
	if (time)
		cell_cpu_time(cell, time);
	else
		put_span(cell, 0);
}

static void put_status(struct cell *cell, uint32_t status)
{
	buffer_printf(&cell->text, "%u:%u", WIFEXITED(status) ? WEXITSTATUS(status) : 0,
		      WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

static void put_resources(const struct acct_row *row, struct cell *cell, uint32_t cpus)
{
	bool is_whole = !row->step && row->component < 0;

	buffer_printf(&cell->text, "cpu=%u,", cpus);
	if (is_whole && row->job->gpu_count)
		buffer_printf(&cell->text, "gres/gpu=%u,", row->job->gpu_count);
	if (is_whole && row->job->memory) {
		buffer_append_text(&cell->text, "mem=");
		write_memory(&cell->text, row->job->memory * MIB, row->options->unit);
		buffer_append_text(&cell->text, ",");
	}
	buffer_printf(&cell->text, "node=%u", OWN(node_count));
}

static uint32_t allocated_cpus(const struct acct_row *row)
{
	return row->job->started ? OWN(cpu_count) : 0;
}

static uint32_t asked_cpus(const struct acct_row *row)
{
	return row->step || row->component >= 0 ? OWN(cpu_count) : row->job->asked_cpus;
}

static int64_t cpu_seconds(const struct acct_row *row)
{
	return acct_row_elapsed(row) / SECOND * allocated_cpus(row);
}

static void get_state(const struct acct_row *row, struct cell *cell)
{
	cell_text(cell, job_state_name(TIMED(state)));
	if (!row->step && row->job->has_cancelled_by &&
	    row->job->state == YH__JOB_STATE__JOB_CANCELLED)
		buffer_printf(&cell->text, " by %u", row->job->cancelled_by);
}

static void get_start(const struct acct_row *row, struct cell *cell)
{
	int64_t started = TIMED(started);

	if (started && row->options->truncates)
		started = MAX(started, row->options->wanted.from);
	cell_moment(cell, started, row->job->ended ? "None" : "Unknown");
}

static void get_end(const struct acct_row *row, struct cell *cell)
{
	int64_t ended = TIMED(ended), until = row->options->wanted.until;

	if (row->options->truncates && TIMED(started))
		ended = MIN(ended ?: clock_wall(), until ?: INT64_MAX);
	cell_moment(cell, ended, "Unknown");
}

/* One row's group is nearly always the last one's, and NSS may be slow. */
static void get_group(const struct acct_row *row, struct cell *cell)
{
	static char name[256];
	static uint32_t gid;

	if (!*name || gid != row->job->gid) {
		const struct group *entry = getgrgid(gid = row->job->gid);

		if (entry)
			snprintf(name, sizeof(name), "%s", entry->gr_name);
		else
			snprintf(name, sizeof(name), "%u", gid);
	}
	cell_text(cell, name);
}

static void get_time_limit_minutes(const struct acct_row *row, struct cell *cell)
{
	if (row->job->time_limit == DURATION_UNLIMITED)
		cell_absent(cell, "UNLIMITED");
	else
		cell_number(cell, howmany((int64_t)row->job->time_limit, 60));
}

static void get_suspended(const struct acct_row *row, struct cell *cell)
{
	const Yh__Annal__Job *job = row->job;

	put_span(cell, job->paused + (job->suspended ? (job->ended ?: clock_wall()) - job->suspended
						     : 0));
}

static void get_planned(const struct acct_row *row, struct cell *cell)
{
	const Yh__Annal__Job *job = row->job;

	int64_t until = job->started ?: job->ended ?: clock_wall();

	put_span(cell, job->eligible ? until - job->eligible : 0);
}

static void get_tasks(const struct acct_row *row, struct cell *cell)
{
	if (row->step)
		cell_number(cell, row->step->task_count);
	else
		cell_absent(cell, "");
}

static void get_allocated(const struct acct_row *row, struct cell *cell)
{
	if (row->job->started)
		put_resources(row, cell, allocated_cpus(row));
	else
		cell_absent(cell, "");
}

static void get_never_set(const struct acct_row *row UNUSED, struct cell *cell)
{
	cell_absent(cell, "");
}

/* clang-format off */
GETTER(get_id, acct_row_write_id(row, false, &cell->text))
GETTER(get_raw_id, acct_row_write_id(row, true, &cell->text))
GETTER(get_name, cell_text(cell, row->step ? row->step->name : row->job->demand->name))
GETTER(get_cluster, cell_text(cell, row->cluster))
GETTER(get_user, cell_text(cell, row->job->user))
GETTER(get_uid, cell_number(cell, row->job->uid))
GETTER(get_gid, cell_number(cell, row->job->gid))
GETTER(get_account, cell_text_or(cell, row->job->account, ""))
GETTER(get_partition, cell_text_or(cell, component_of(row) ? component_of(row)->partition : row->job->partition, ""))
GETTER(get_qos, cell_text_or(cell, row->job->qos, ""))
GETTER(get_wckey, cell_text_or(cell, row->job->wckey, ""))
GETTER(get_comment, cell_text_or(cell, row->job->comment, ""))
GETTER(get_reservation, cell_text_or(cell, row->job->reservation, ""))
GETTER(get_constraints, cell_text_or(cell, row->job->demand->constraint, ""))
GETTER(get_command, cell_text_or(cell, row->job->command, ""))
GETTER(get_directory, cell_text(cell, row->job->work_directory))
GETTER(get_reason, cell_text(cell, row->job->reason))
GETTER(get_why, cell_text_or(cell, row->job->why, ""))
GETTER(get_priority, cell_number(cell, row->job->priority))
GETTER(get_restarts, cell_number(cell, row->job->restarts))
GETTER(get_exit_code, put_status(cell, TIMED(wait_status)))
GETTER(get_worst_code, put_status(cell, row->worst_status))
GETTER(get_submit, cell_moment(cell, row->step ? row->step->started : row->job->submitted, "Unknown"))
GETTER(get_eligible, cell_moment(cell, row->step ? row->step->started : row->job->eligible, "Unknown"))
GETTER(get_elapsed, put_span(cell, acct_row_elapsed(row)))
GETTER(get_elapsed_seconds, cell_number(cell, acct_row_elapsed(row) / SECOND))
GETTER(get_time_limit, cell_full_duration(cell, row->job->time_limit, "UNLIMITED"))
GETTER(get_nodes, cell_text_or(cell, OWN(nodes), "None assigned"))
GETTER(get_node_count, cell_number(cell, OWN(node_count)))
GETTER(get_allocated_nodes, cell_number(cell, row->job->started ? OWN(node_count) : 0))
GETTER(get_cpu_count, cell_number(cell, OWN(cpu_count)))
GETTER(get_allocated_cpus, cell_number(cell, allocated_cpus(row)))
GETTER(get_asked_cpus, cell_number(cell, asked_cpus(row)))
GETTER(get_asked_memory, put_memory(row, cell, row->job->memory * MIB))
GETTER(get_asked, put_resources(row, cell, asked_cpus(row)))
GETTER(get_cpu_time, put_span(cell, cpu_seconds(row) * SECOND))
GETTER(get_cpu_seconds, cell_number(cell, cpu_seconds(row)))
GETTER(get_charge, cell_number(cell, (int64_t)((double)cpu_seconds(row) * row->job->usage_factor + 0.5)))
GETTER(get_total_cpu, put_cpu(cell, row->cpu))
GETTER(get_user_cpu, put_cpu(cell, row->user_cpu))
GETTER(get_system_cpu, put_cpu(cell, row->system_cpu))

/* The widths are sacct's, since scripts cut its table by position. */
static const struct own_field {
	const char *name;
	int width;
	acct_getter *get;
	unsigned manner;
	const char *aliases;
} own_fields[] = {
	{"JobID", -12, .get = get_id},
	{"JobIDRaw", -12, .get = get_raw_id},
	{"JobName", 10, .get = get_name},
	{"Account", 10, .get = get_account},
	{"AdminComment", 15, .get = get_never_set},
	{"AllocCPUS", 10, .get = get_allocated_cpus},
	{"AllocNodes", 10, .get = get_allocated_nodes},
	{"AllocTRES", 10, .get = get_allocated},
	{"Charge", 10, get_charge, .manner = OF_JOBS},
	{"Cluster", 10, .get = get_cluster},
	{"Comment", 14, get_comment, .manner = OF_JOBS},
	{"Command", 20, get_command, .manner = OF_JOBS},
	{"Constraints", 19, get_constraints, .manner = OF_JOBS},
	{"CPUTime", 10, .get = get_cpu_time},
	{"CPUTimeRAW", 10, .get = get_cpu_seconds},
	{"DerivedExitCode", 15, get_worst_code, .manner = OF_JOBS | FROM_STEPS},
	{"Elapsed", 10, .get = get_elapsed},
	{"ElapsedRaw", 10, .get = get_elapsed_seconds},
	{"Eligible", 19, .get = get_eligible},
	{"End", 19, .get = get_end},
	{"ExitCode", 8, .get = get_exit_code},
	{"GID", 6, get_gid, .manner = OF_JOBS},
	{"Group", 9, get_group, .manner = OF_JOBS},
	{"NCPUS", 10, .get = get_cpu_count},
	{"NNodes", 8, .get = get_node_count},
	{"NodeList", 15, .get = get_nodes},
	{"NTasks", 8, .get = get_tasks},
	{"Partition", 10, get_partition, .manner = OF_JOBS},
	{"Planned", 10, get_planned, OF_JOBS, "Reserved"},
	{"Priority", 10, get_priority, .manner = OF_JOBS},
	{"QOS", 10, get_qos, .manner = OF_JOBS},
	{"Reason", 22, get_reason, .manner = OF_JOBS},
	{"ReqCPUS", 8, .get = get_asked_cpus},
	{"ReqMem", 10, get_asked_memory, .manner = OF_JOBS},
	{"ReqNodes", 8, .get = get_node_count},
	{"ReqTRES", 10, get_asked, .manner = OF_JOBS},
	{"Reservation", 20, get_reservation, .manner = OF_JOBS},
	{"Restarts", 8, get_restarts, .manner = OF_JOBS},
	{"Start", 19, .get = get_start},
	{"State", 10, .get = get_state},
	{"Submit", 19, .get = get_submit},
	{"Suspended", 10, .get = get_suspended},
	{"SystemCPU", 10, get_system_cpu, .manner = FROM_STEPS},
	{"SystemComment", 15, .get = get_never_set},
	{"Timelimit", 10, get_time_limit, .manner = OF_JOBS},
	{"TimelimitRaw", 12, get_time_limit_minutes, .manner = OF_JOBS},
	{"TotalCPU", 10, get_total_cpu, .manner = FROM_STEPS},
	{"UID", 6, get_uid, .manner = OF_JOBS},
	{"User", 9, get_user, .manner = OF_JOBS},
	{"UserCPU", 10, get_user_cpu, .manner = FROM_STEPS},
	{"WCKey", 10, get_wckey, .manner = OF_JOBS},
	{"Why", -40, get_why, .manner = OF_JOBS},
	{"WorkDir", 20, get_directory, .manner = OF_JOBS},
};
/* clang-format on */

static void get_own(const struct sheet_field *field, const void *row, struct cell *cell)
{
	if (field->manner & OF_JOBS && ((const struct acct_row *)row)->step)
		cell_absent(cell, "");
	else
		((const struct own_field *)field->detail)->get(row, cell);
}

static void get_usage(const struct sheet_field *field, const void *any, struct cell *cell)
{
	const struct acct_row *row = any;

	if (!row->stat.usage) {
		cell_absent(cell, "");
		return;
	}
	const char *text = sheet_field_read(field->detail, row, cell);

	if (row->options->unit && cell->kind == CELL_NUMBER && text[strlen(text) - 1] == 'K') {
		buffer_clear(&cell->text);
		put_memory(row, cell, cell->number);
	}
}

static bool is_left_out(const char *name)
{
	static const char *const live[] = {"Pids", "NRunning", "TotalRSS"};

	for (size_t i = 0; i < ARRAY_SIZE(own_fields); i++)
		if (strcasecmp(own_fields[i].name, name) == 0)
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(live); i++)
		if (strcmp(live[i], name) == 0)
			return true;
	return false;
}

struct sheet_field *acct_fields_create(void)
{
	struct sheet_fields all = {0};

	for (const struct own_field *own = own_fields; own < own_fields + ARRAY_SIZE(own_fields);
	     own++)
		sheet_fields_add(&all, (struct sheet_field){own->name, own->width, .get = get_own,
							    .manner = own->manner, .detail = own,
							    .aliases = own->aliases});
	for (const struct sheet_field *field = stat_fields; field->name; field++)
		if (!is_left_out(field->name))
			sheet_fields_add(&all,
					 (struct sheet_field){field->name, field->width,
							      .get = get_usage, .detail = field});
	return all.items;
}

bool acct_field_needs_steps(const struct sheet_field *field)
{
	return field->manner & FROM_STEPS;
}
