/* Puts what history has of each job in order, and narrows it to what has been named. */
#include "cli/acct/rows.h"

#include <string.h>

#include "base/clock.h"
#include "base/set/hostlist.h"
#include "cli/job/id.h"

#define STATE(name) YH__JOB_STATE__JOB_##name
#define SCRIPT YH__STEP_NUMBER__BATCH_STEP

struct jobs {
	struct annals *items;
	size_t count, capacity;
};

static void take_job(void *owner, struct annals annals)
{
	struct jobs *jobs = owner;

	if (annals.each[0]->body_case != YH__ANNAL__BODY_JOB)
		return;
	RESERVE(jobs->items, jobs->capacity, jobs->count + 1);
	jobs->items[jobs->count++] = annals;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_jobs(const Yh__Annal *left, const Yh__Annal *right)
{
	const Yh__Annal__Job *a = left->job, *b = right->job;

	return strcmp(left->cluster ?: "", right->cluster ?: "")
		       ?: COMPARE(a->array ?: a->id, b->array ?: b->id)
		       ?: COMPARE(a->n_tasks ? a->tasks[0] : 0, b->n_tasks ? b->tasks[0] : 0)
		       ?: COMPARE(a->id, b->id);
}

static int compare_runs(const void *left, const void *right)
{
	const Yh__Annal *a = ((const struct annals *)left)->each[0];
	const Yh__Annal *b = ((const struct annals *)right)->each[0];

	return compare_jobs(a, b) ?: COMPARE(a->job->submitted, b->job->submitted);
}

static void *keep(struct acct_rows *rows, const void *data, size_t size)
{
	return memcpy(arena_take(&rows->recollection.arena, size), data, size);
}

static void add_row(struct acct_rows *rows, struct acct_row row)
{
	RESERVE(rows->items, rows->capacity, rows->count + 1);
	rows->items[rows->count++] = row;
}

/* What is wanted of one job. */
struct interest {
	bool in_whole;
	struct rangeset steps, tasks;
};

static void add_interest(struct interest *interest, const struct wanted_job *wanted,
			 const struct rangeset *all)
{
	struct rangeset tasks = {0};

	rangeset_view(&tasks, wanted->name->tasks, wanted->name->n_tasks, UINT32_MAX);
	if (tasks.count && !rangeset_overlaps(&tasks, all))
		return;
	rangeset_add_common(&interest->tasks, all, tasks.count ? &tasks : all);
	if (wanted->has_step)
		rangeset_add(&interest->steps, wanted->step);
	else
		interest->in_whole = true;
}

static void find_interest(struct interest *interest, const struct wanted *wanted,
			  const Yh__Annal__Job *job)
{
	struct wanted_jobs own = wanted_find(wanted, job->id),
			   array = wanted_find(wanted, job->array);
	struct rangeset all = {0};

	rangeset_view(&all, job->tasks, job->n_tasks, UINT32_MAX);
	if (!wanted->jobs.count)
		add_interest(interest, &(struct wanted_job){.name = &(Yh__JobName){.id = 0}}, &all);
	for (size_t i = 0; i < own.count; i++)
		if (!own.items[i].name->n_tasks)
			add_interest(interest, &own.items[i], &all);
	for (size_t i = 0; i < array.count; i++)
		add_interest(interest, &array.items[i], &all);
}

static char *first_node(struct acct_rows *rows, const char *list)
{
	AUTO(hostlist) nodes = NULL;
	char name[HOST_NAME_SIZE] = "";

	if (list && hostlist_parse(list, &nodes, NULL) == 0 && hostlist_count(nodes))
		hostlist_name(nodes, 0, name);
	return keep(rows, name, strlen(name) + 1);
}

/* A script, or the step of a yhrun that has made its own job, ends as the job does. */
static void follow_job(Yh__Annal__Step *step, const Yh__Annal__Job *job)
{
	bool is_own_end = job->state == STATE(COMPLETED) || job->state == STATE(FAILED) ||
			  job->state == STATE(OUT_OF_MEMORY);

	step->state = is_own_end || !job->ended ? job->state : STATE(CANCELLED);
	step->wait_status = job->wait_status;
	step->ended = job->ended;
}

static const Yh__Annal__Step *make_script(struct acct_rows *rows, const Yh__Annal__Job *job)
{
	const Yh__Component *first =
		job->components && job->components->n_each ? job->components->each[0] : NULL;
	Yh__Annal__Step step = {
		.id = SCRIPT,
		.name = "batch",
		.started = job->started,
		.nodes = first_node(rows, first ? first->nodes : job->nodes),
		.node_count = 1,
		.cpu_count = first ? howmany(first->cpu_count, MAX(first->node_count, 1))
				   : howmany(job->cpu_count, MAX(job->node_count, 1)),
		.task_count = 1,
	};

	follow_job(&step, job);
	return keep(rows, &step, sizeof(step));
}

/* The script's comes last, and any other's right after its step. */
static const Yh__Usage *find_usage(struct acct_rows *rows, struct annals annals, size_t place,
				   uint32_t step)
{
	const Yh__Annal *annal = place < annals.count ? annals.each[place] : NULL;

	if (!annal || annal->body_case != YH__ANNAL__BODY_USAGE || annal->usage->step != step)
		return NULL;
	const Yh__Usage *usage =
		message_unpack_into(&rows->recollection.arena, &yh__usage__descriptor,
				    field_bytes(annal->usage->usage));

	return usage && usage_is_whole(usage) ? usage : NULL;
}

/* `whole` is the job's own row, which gets the sums. */
static void add_step(struct acct_rows *rows, struct acct_row *whole,
		     const struct interest *interest, const Yh__Annal__Step *step,
		     const Yh__Usage *usage)
{
	struct acct_row row = {{whole->job->id, usage},
			       whole->options,
			       whole->cluster,
			       whole->job,
			       step,
			       whole->tasks,
			       .component = -1};

	if (usage) {
		whole->cpu += row.cpu = usage->figures[YH__MEASURE__MEASURE_CPU]->total;
		whole->user_cpu += row.user_cpu = usage->user_cpu;
		whole->system_cpu += row.system_cpu = usage->system_cpu;
	}
	if (step->id != SCRIPT)
		whole->worst_status = MAX(whole->worst_status, step->wait_status);
	if (!whole->options->only_jobs &&
	    (interest->in_whole || rangeset_contains(&interest->steps, step->id)))
		add_row(rows, row);
}

static void add_steps(struct acct_rows *rows, struct acct_row *whole,
		      const struct interest *interest, struct annals annals)
{
	const Yh__Annal__Job *job = whole->job;

	if (job->command && job->started)
		add_step(rows, whole, interest, make_script(rows, job),
			 find_usage(rows, annals, annals.count - 1, SCRIPT));
	for (size_t i = 1; i < annals.count; i++) {
		Yh__Annal__Step *step = annals.each[i]->step;

		if (annals.each[i]->body_case != YH__ANNAL__BODY_STEP)
			continue;
		if ((job->with_step && step->id == 0) || (job->ended && !step->ended))
			follow_job(step, job);
		add_step(rows, whole, interest, step, find_usage(rows, annals, i + 1, step->id));
	}
}

static struct rangeset keep_tasks(struct acct_rows *rows, const struct range *ranges, size_t count)
{
	return (struct rangeset){.ranges =
					 count ? keep(rows, ranges, count * sizeof(*ranges)) : NULL,
				 .count = count};
}

static void add_job_rows(struct acct_rows *rows, struct acct_row row)
{
	const struct rangeset tasks = row.tasks;

	if (row.job->components) {
		for (row.component = 0; (size_t)row.component < row.job->components->n_each;
		     row.component++)
			add_row(rows, row);
	} else if (row.options->expands_arrays && tasks.count) {
		RANGESET_FOR_EACH(task, &tasks) {
			row.tasks = keep_tasks(rows, &(struct range){task, task + 1}, 1);
			add_row(rows, row);
		}
	} else {
		add_row(rows, row);
	}
}

static void add_job(struct acct_rows *rows, const struct acct_options *options,
		    struct annals annals)
{
	const Yh__Annal__Job *job = annals.each[0]->job;
	struct acct_row row = {
		{job->id, NULL}, options, annals.each[0]->cluster ?: "", job, .component = -1};
	struct interest interest = {0};
	size_t first = rows->count;

	find_interest(&interest, &options->wanted, job);
	row.tasks = keep_tasks(rows, interest.tasks.ranges, interest.tasks.count);
	if (interest.in_whole || (options->only_jobs && interest.steps.count))
		add_job_rows(rows, row);
	bool is_listed = rows->count > first;

	add_steps(rows, &row, &interest, annals);
	if (is_listed) {
		row.component = rows->items[first].component;
		row.tasks = rows->items[first].tasks;
		rows->items[first] = row;
	}
	rangeset_release(&interest.steps);
	rangeset_release(&interest.tasks);
}

void acct_rows_release(struct acct_rows *rows)
{
	free(rows->items);
	recollection_release(&rows->recollection);
}

/* A job that is named both by its own id and by its array's comes twice. */
static bool is_outdated(const struct jobs *jobs, size_t place, bool with_earlier_runs)
{
	const struct annals *this = &jobs->items[place];

	if (place + 1 == jobs->count)
		return false;
	return (with_earlier_runs ? compare_runs(this, this + 1)
				  : compare_jobs(this->each[0], this[1].each[0])) == 0;
}

int acct_rows_fetch(struct acct_rows *rows, struct acct_options *options, bool needs_steps,
		    struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	struct jobs jobs = {0};

	rows->recollection = (struct recollection){.take = take_job, .owner = &jobs, .keeps = true};
	int result = contact_open(&contact, error)
			     ?: wanted_recall(&options->wanted, &contact,
					      needs_steps || !options->only_jobs,
					      &rows->recollection, error);

	rows->recollection.owner = NULL;
	if (jobs.count)
		qsort(jobs.items, jobs.count, sizeof(*jobs.items), compare_runs);
	for (size_t i = 0; result == 0 && i < jobs.count; i++)
		if (!is_outdated(&jobs, i, options->with_earlier_runs) &&
		    wanted_admits(&options->wanted, jobs.items[i].each[0]->job))
			add_job(rows, options, jobs.items[i]);
	free(jobs.items);
	return result;
}

void acct_row_write_id(const struct acct_row *row, bool is_raw, struct buffer *text)
{
	const Yh__Annal__Job *job = row->job;

	if (is_raw || !row->tasks.count) {
		buffer_printf(text, "%u", job->id);
	} else if (rangeset_size(&row->tasks) == 1) {
		buffer_printf(text, "%u_%u", job->array, row->tasks.ranges->first);
	} else {
		AUTO_FREE char *tasks = rangeset_format(&row->tasks);

		buffer_printf(text, job->throttle ? "%u_[%s%%%u]" : "%u_[%s]", job->array, tasks,
			      job->throttle);
	}
	if (!is_raw && row->component >= 0)
		buffer_printf(text, "+%d", row->component);
	if (row->step)
		buffer_printf(text, ".%s", step_name(row->step->id, (char[STEP_NAME_SIZE]){0}));
}

int64_t acct_row_elapsed(const struct acct_row *row)
{
	const struct wanted *wanted = &row->options->wanted;
	int64_t from = row->options->truncates ? wanted->from : 0;
	int64_t until = row->options->truncates && wanted->until ? wanted->until : INT64_MAX;

	if (!row->step || row->step->id == SCRIPT)
		return annal_run_time(row->job, from, until);
	return MAX(MIN(row->step->ended ?: clock_wall(), until) - MAX(row->step->started, from), 0);
}
