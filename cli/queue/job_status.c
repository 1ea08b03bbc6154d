/* The getters of who a job is, and how it fares. */
#include <grp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "base/set/hostlist.h"
#include "base/set/tasklist.h"
#include "base/text/duration.h"
#include "base/text/number.h"
#include "cli/queue/job_values.h"

GETTER(job_get_id, cell_number, job_of(row)->id)
GETTER(job_get_array, cell_number, job_of(row)->tasks ? job_of(row)->tasks->array : job_of(row)->id)
GETTER(job_get_name, cell_text, job_of(row)->name)
GETTER(job_get_partition, cell_text, ((const struct job_row *)row)->partition)
GETTER(job_get_cluster, cell_or_null, ORIGIN_OF(row)->cluster)
GETTER(job_get_user, cell_text, job_of(row)->user)
GETTER(job_get_uid, cell_number, job_of(row)->uid)
GETTER(job_get_gid, cell_number, ORIGIN_OF(row)->gid)
GETTER(job_get_host, cell_or_null, ORIGIN_OF(row)->host)
GETTER(job_get_session, cell_number, ORIGIN_OF(row)->session)
GETTER(job_get_state, cell_text, job_state_names(job_of(row))->full)
GETTER(job_get_compact_state, cell_text, job_state_names(job_of(row))->compact)
GETTER(job_get_reason, cell_text, job_of(row)->reason)
GETTER(job_get_why, cell_or_null, job_of(row)->why)
GETTER(job_get_nodes, cell_text, job_of(row)->nodes)
GETTER(job_get_priority, cell_number, job_of(row)->priority)
GETTER(job_get_restarts, cell_number, FIGURES_OF(row)->restarts)
GETTER(job_get_time_limit, cell_duration, FIGURES_OF(row)->time_limit, "UNLIMITED")
GETTER(job_get_time_used, cell_duration, job_of(row)->seconds_used, "UNLIMITED")
GETTER(job_get_submitted, cell_moment, FIGURES_OF(row)->submitted, "N/A")
GETTER(job_get_eligible, cell_moment, FIGURES_OF(row)->eligible ?: FIGURES_OF(row)->begin, "N/A")
GETTER(job_get_deadline, cell_moment, TERMS_OF(row)->deadline, "N/A")
GETTER(job_get_preempted, cell_moment, FIGURES_OF(row)->preempted, "N/A")
GETTER(job_get_planned_nodes, cell_or_null, FIGURES_OF(row)->planned_nodes)
GETTER(job_get_nothing, cell_or_null, NULL)

/* How much of a list of tasks a table shows. */
static size_t longest_task_list(void)
{
	const char *text = getenv("SLURM_BITSTR_LEN");
	uint64_t length;

	if (!text || number_parse(text, 0, UINT32_MAX, &length, NULL) < 0)
		return 64;
	return length ?: SIZE_MAX;
}

/* Whether a row is written as one task, "7_3", and not as a list, "7_[3]". */
static bool is_one_task(const struct job_row *row)
{
	const Yh__JobList__Tasks *tasks = row->job->tasks;

	return row->has_task ||
	       (tasks->n_tasks == 2 && tasks->tasks[1] == tasks->tasks[0] + 1 &&
		(tasks->are_named || row->job->state != YH__JOB_STATE__JOB_PENDING ||
		 row->job->id != tasks->array));
}

/* As in Slurm, a short list is spelt out, since few of its readers understand a stride. */
static char *format_tasks(const struct job_row *row)
{
	enum { FEW_TASKS = 5, SHORT_SPAN = 10 };
	const Yh__JobList__Tasks *whole = row->job->tasks;
	struct range one;
	struct tasklist list = {job_row_tasks(row, &one),
				is_one_task(row) || whole->are_named ? 0 : whole->throttle};
	const struct range *ranges = list.tasks.ranges;
	size_t count = list.tasks.count;

	if (count > FEW_TASKS && ranges[count - 1].first - ranges[0].first > SHORT_SPAN)
		return tasklist_format(&list);
	AUTO_FREE char *text = rangeset_format(&list.tasks);

	return list.throttle ? xasprintf("%s%%%u", text, list.throttle) : TAKE(text);
}

static void append_tasks(const struct job_row *row, size_t limit, struct buffer *out)
{
	AUTO_FREE char *text = format_tasks(row);
	const char *comma = strlen(text) > limit ? memrchr(text, ',', limit) : NULL;

	if (comma)
		buffer_printf(out, "%.*s,...%s", (int)(comma - text), text, strchrnul(text, '%'));
	else
		buffer_append_text(out, text);
}

/* It counts as a number, so that it sorts as one and is never cut. */
void job_get_label(const void *row, struct cell *cell)
{
	job_get_array(row, cell);
	cell->number = job_row_rank(row);
	if (job_of(row)->component)
		buffer_printf(&cell->text, "+%u", job_of(row)->component->offset);
	if (!job_of(row)->tasks)
		return;
	buffer_append_text(&cell->text, is_one_task(row) ? "_" : "_[");
	append_tasks(row, longest_task_list(), &cell->text);
	buffer_append_text(&cell->text, is_one_task(row) ? "" : "]");
}

static void get_tasks(const void *row, size_t limit, struct cell *cell)
{
	if (job_of(row)->tasks)
		append_tasks(row, limit, &cell->text);
	else
		cell_absent(cell, "N/A");
}

void job_get_tasks(const void *row, struct cell *cell)
{
	get_tasks(row, longest_task_list(), cell);
}

void job_get_all_tasks(const void *row, struct cell *cell)
{
	get_tasks(row, SIZE_MAX, cell);
}

void job_get_throttle(const void *row, struct cell *cell)
{
	if (job_of(row)->tasks && job_of(row)->tasks->throttle)
		cell_number(cell, job_of(row)->tasks->throttle);
	else
		cell_absent(cell, "N/A");
}

void job_get_whole(const void *row, struct cell *cell)
{
	if (job_of(row)->component)
		job_get_id(row, cell);
	else
		cell_absent(cell, "N/A");
}

void job_get_offset(const void *row, struct cell *cell)
{
	if (job_of(row)->component)
		cell_number(cell, job_of(row)->component->offset);
	else
		cell_absent(cell, "N/A");
}

void job_get_least_time(const void *row, struct cell *cell)
{
	if (DEMAND_OF(row)->least_time)
		cell_full_duration(cell, DEMAND_OF(row)->least_time, "UNLIMITED");
	else
		cell_absent(cell, "N/A");
}

/* Its number, if it has no name. */
static void name_group(gid_t gid, char *name, size_t size)
{
	struct group entry, *found = NULL;
	AUTO_FREE char *members = NULL;
	size_t room = 4 * KIB;

	do
		members = xrealloc(members, room *= 4);
	while (getgrgid_r(gid, &entry, members, room, &found) == ERANGE);
	if (found)
		snprintf(name, size, "%s", found->gr_name);
	else
		snprintf(name, size, "%u", gid);
}

/* NSS may be slow, so each answer is kept. */
void job_get_group(const void *row, struct cell *cell)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for libyhrm's callers */
	static struct {
		uint32_t gid;
		char name[60];
	} known[251];
	uint32_t gid = ORIGIN_OF(row)->gid;
	typeof(*known) *slot = &known[gid % ARRAY_SIZE(known)];

	pthread_mutex_lock(&lock);
	if (!slot->name[0] || slot->gid != gid) {
		slot->gid = gid;
		name_group(gid, slot->name, sizeof(slot->name));
	}
	cell_text(cell, slot->name);
	pthread_mutex_unlock(&lock);
}

void job_get_nodes_or_reason(const void *row, struct cell *cell)
{
	enum {
		EXPLAINED = 1 << YH__JOB_STATE__JOB_PENDING | 1 << YH__JOB_STATE__JOB_FAILED |
			    1 << YH__JOB_STATE__JOB_TIMEOUT | 1 << YH__JOB_STATE__JOB_DEADLINE |
			    1 << YH__JOB_STATE__JOB_OUT_OF_MEMORY
	};
	const Yh__JobList__Job *job = job_of(row);

	if (!(EXPLAINED >> job_state_of(job) & 1)) {
		cell_text(cell, job->nodes);
		return;
	}
	buffer_append_text(&cell->text, "(");
	buffer_append_text(&cell->text, job->reason);
	if (job->why && job->why_is_cause)
		buffer_printf(&cell->text, ", %s", job->why);
	buffer_append_text(&cell->text, ")");
}

void job_get_first_node(const void *row, struct cell *cell)
{
	const char *list = job_of(row)->nodes;
	AUTO(hostlist) nodes = NULL;
	char name[HOST_NAME_SIZE];

	if (*list && hostlist_parse(list, &nodes, NULL) == 0 && hostlist_count(nodes))
		cell_text(cell, hostlist_name(nodes, 0, name));
	else
		cell_absent(cell, "n/a");
}

void job_get_fractional_priority(const void *row, struct cell *cell)
{
	cell->kind = CELL_NUMBER;
	cell->number = job_of(row)->priority;
	buffer_printf(&cell->text, "%.14f", (double)cell->number / UINT32_MAX);
}

void job_get_exit_code(const void *row, struct cell *cell)
{
	int status = (int)FIGURES_OF(row)->wait_status;

	buffer_printf(&cell->text, "%d:%d", WIFEXITED(status) ? WEXITSTATUS(status) : 0,
		      WIFSIGNALED(status) ? WTERMSIG(status) : 0);
}

static uint32_t seconds_left(const void *row)
{
	uint32_t limit = FIGURES_OF(row)->time_limit;

	return limit == DURATION_UNLIMITED ? limit : limit - MIN(limit, job_of(row)->seconds_used);
}

GETTER(job_get_time_left, cell_duration, seconds_left(row), "UNLIMITED")

void job_get_time_pending(const void *row, struct cell *cell)
{
	const Yh__JobList__Figures *figures = FIGURES_OF(row);
	int64_t until = figures->started ?: figures->ended ?: ((const struct job_row *)row)->now;

	cell_number(cell, MAX(until - figures->submitted, 0) / SECOND);
}

/* When it started, or is expected to; or 0. */
static int64_t start_of(const struct job_row *row)
{
	const Yh__JobList__Figures *figures = FIGURES_OF(row);

	if (row->job->state != YH__JOB_STATE__JOB_PENDING)
		return figures->started;
	return figures->planned_start ?: figures->begin > row->now ? figures->begin : 0;
}

GETTER(job_get_started, cell_moment, start_of(row), "N/A")

void job_get_end(const void *row, struct cell *cell)
{
	const Yh__JobList__Figures *figures = FIGURES_OF(row);
	int64_t since = figures->suspended ?: start_of(row);
	uint32_t spent = MIN(figures->seconds_before_suspension, figures->time_limit);

	if (figures->ended || !since || job_of(row)->state == YH__JOB_STATE__JOB_SUSPENDED)
		cell_moment(cell, figures->ended, "N/A");
	else if (figures->time_limit == DURATION_UNLIMITED)
		cell_absent(cell, "NONE");
	else
		cell_moment(cell, since + (figures->time_limit - spent) * SECOND, "N/A");
}
