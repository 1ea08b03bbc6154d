/* Fetches jobs. Each page is unpacked as it comes, while the controller makes the next. */
#include "cli/view/jobs.h"

#include <string.h>

#include "base/set/tasklist.h"
#include "wire/brief_row.h"
#include "wire/message.h"

void job_view_release(struct job_view *view)
{
	free(view->rows);
	arena_release(&view->arena);
	*view = (struct job_view){0};
}

static void add_row(struct job_view *view, struct job_row row)
{
	RESERVE(view->rows, view->capacity, view->count + 1);
	view->rows[view->count++] = row;
}

static bool has_valid_tasks(const Yh__JobList__Tasks *tasks)
{
	struct rangeset set;

	return tasks->n_tasks &&
	       rangeset_view(&set, tasks->tasks, tasks->n_tasks, TASKLIST_BOUND) == 0;
}

/* Gives it the texts that were left out for being those of the row before. */
static void add_job(struct job_view *view, Yh__JobList__Job *job, int64_t now)
{
	static const Yh__JobList__Job blank = {
		.name = "", .partition = "", .user = "", .reason = ""};
	const Yh__JobList__Job *last = view->count ? view->rows[view->count - 1].job : &blank;

	job->name = job->name ?: last->name;
	job->partition = job->partition ?: last->partition;
	job->user = job->user ?: last->user;
	job->reason = job->reason ?: last->reason;
	add_row(view, (struct job_row){job, now, .partition = job->partition});
}

static Yh__JobList__Job *expand(struct arena *arena, const uint32_t brief[BRIEF_ROW_LENGTH])
{
	Yh__JobList__Job *job = arena_take(arena, sizeof(*job));

	*job = (Yh__JobList__Job)YH__JOB_LIST__JOB__INIT;
	job->id = brief[BRIEF_ID];
	job->state = (Yh__JobState)brief[BRIEF_STATE];
	job->uid = brief[BRIEF_UID];
	job->priority = brief[BRIEF_PRIORITY];
	job->node_count = brief[BRIEF_NODE_COUNT];
	return job;
}

const Yh__JobList *job_view_add(struct job_view *view, const Yh__Reply *reply)
{
	if (reply->body_case != YH__REPLY__BODY_JOBS)
		return NULL;
	Yh__JobList *list = message_unpack_into(&view->arena, &yh__job_list__descriptor,
						field_bytes(reply->jobs));
	size_t next = 0; /* among the numbers of brief rows */

	if (!list || list->n_brief_rows % BRIEF_ROW_LENGTH)
		return NULL;
	for (size_t i = 0; i < list->n_jobs; i++) {
		if (list->jobs[i]->tasks && !has_valid_tasks(list->jobs[i]->tasks))
			return NULL;
		add_job(view, list->jobs[i], list->now);
		for (; next < list->n_brief_rows && list->brief_rows[next + BRIEF_PLACE] == i + 1;
		     next += BRIEF_ROW_LENGTH)
			add_job(view, expand(&view->arena, &list->brief_rows[next]), list->now);
	}
	return next == list->n_brief_rows ? list : NULL;
}

struct rangeset job_row_tasks(const struct job_row *row, struct range *one)
{
	const Yh__JobList__Tasks *tasks = row->job->tasks;

	*one = (struct range){row->task, row->task + 1};
	if (!tasks || row->has_task)
		return (struct rangeset){.ranges = one, .count = row->has_task};
	return (struct rangeset){.ranges = (struct range *)tasks->tasks,
				 .count = tasks->n_tasks / 2};
}

int64_t job_row_rank(const struct job_row *row)
{
	const Yh__JobList__Tasks *tasks = row->job->tasks;

	if (!tasks)
		return (int64_t)row->job->id * TASKLIST_BOUND +
		       (row->job->component ? row->job->component->offset : 0);
	return (int64_t)tasks->array * TASKLIST_BOUND +
	       (row->has_task ? row->task : tasks->tasks[0]);
}

/* Of two rows for one job, the later comes last. */
static int by_rank(const void *first, const void *second)
{
	const struct job_row *a = first, *b = second;
	int64_t difference = job_row_rank(a) - job_row_rank(b) ?: a->now - b->now;

	return (difference > 0) - (difference < 0);
}

static bool is_in_order(const struct job_view *view)
{
	for (size_t i = 1; i < view->count; i++)
		if (job_row_rank(&view->rows[i - 1]) >= job_row_rank(&view->rows[i]))
			return false;
	return true;
}

/* A job that was requeued while the pages came is in them twice. */
static void put_in_order(struct job_view *view)
{
	struct job_row *rows = view->rows;
	size_t kept = 0;

	if (is_in_order(view))
		return;
	qsort(rows, view->count, sizeof(*rows), by_rank);
	for (size_t i = 0; i < view->count; i++) {
		if (kept && rows[kept - 1].job->id == rows[i].job->id &&
		    job_row_rank(&rows[kept - 1]) == job_row_rank(&rows[i]))
			kept--;
		rows[kept++] = rows[i];
	}
	view->count = kept;
}

struct fetch {
	struct job_view *view;
	bool has_begun, is_garbled;
};

static void on_page(void *owner, const Yh__Reply *reply)
{
	struct fetch *fetch = owner;
	const Yh__JobList *list = job_view_add(fetch->view, reply);

	fetch->has_begun = true;
	if (list)
		fetch->view->unknown = list->unknown;
	else
		fetch->is_garbled = true;
}

int job_view_fetch(struct job_view *view, struct contact *contact, struct job_filter *filter,
		   uint32_t parts, struct error *error)
{
	Yh__JobFilter message = job_filter_message(filter);
	Yh__ListJobs list = YH__LIST_JOBS__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	struct fetch fetch;
	int result;

	list.filter = &message;
	MESSAGE_SET(&list, parts, parts);
	request.body_case = YH__REQUEST__BODY_LIST_JOBS;
	request.list_jobs = &list;
	/* If the controller stops half way, the next one is asked. */
	do {
		job_view_release(view);
		fetch = (struct fetch){.view = view};
		result = rpc_client_call(contact->client, &request, on_page, &fetch, error);
	} while (result == -ECONNREFUSED && fetch.has_begun);
	if (result == 0 && fetch.is_garbled)
		return FAIL(error, EPROTO, "the controller's answer is of the wrong kind");
	put_in_order(view);
	return result;
}

static void split_rows(struct job_view *view, void (*split)(struct job_view *, struct job_row))
{
	AUTO_FREE struct job_row *whole = TAKE(view->rows);
	size_t count = view->count;

	view->count = view->capacity = 0;
	for (size_t i = 0; i < count; i++)
		split(view, whole[i]);
}

static void split_by_task(struct job_view *view, struct job_row row)
{
	struct range one;
	struct rangeset tasks = job_row_tasks(&row, &one);

	if (!tasks.count)
		add_row(view, row);
	row.has_task = true;
	RANGESET_FOR_EACH(task, &tasks) {
		row.task = task;
		add_row(view, row);
	}
}

static void split_by_partition(struct job_view *view, struct job_row row)
{
	if (row.job->state != YH__JOB_STATE__JOB_PENDING || !strchr(row.partition, ',')) {
		add_row(view, row);
		return;
	}
	size_t size = strlen(row.partition) + 1;
	char *rest = memcpy(arena_take(&view->arena, size), row.partition, size);

	while ((row.partition = strsep(&rest, ",")))
		add_row(view, row);
}

void job_view_split_tasks(struct job_view *view)
{
	split_rows(view, split_by_task);
}

void job_view_split_partitions(struct job_view *view)
{
	split_rows(view, split_by_partition);
}
