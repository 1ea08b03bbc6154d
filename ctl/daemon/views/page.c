/* Describes jobs, with no more than the caller has asked for. */
#include "ctl/daemon/views/page.h"

#include <string.h>

#include "ctl/core/backfill/backfill.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/het/view.h"
#include "ctl/core/priority/priority.h"
#include "ctl/daemon/views/holdings.h"
#include "wire/brief_row.h"
#include "wire/message.h"

#define WANTS(page, part) ((page)->parts & YH__LIST_JOBS__PART__##part)

/* The nodes that keep a job COMPLETING, for the caller to free. */
static char *name_held_nodes(const struct core *core, const struct job *job, uint32_t *count)
{
	AUTO(hostlist) names = hostlist_create();

	for (uint32_t i = 0; i < job->claim.count; i++)
		if (share_is_completing(core, &job->claim.shares[i]))
			hostlist_append(names, core->conf->nodes[job->claim.shares[i].node].name);
	*count = hostlist_count(names);
	return hostlist_format(names);
}

/* What a completing job waits for, on the node that is furthest behind. */
static const char *name_hindrance(const struct core *core, const struct job *job)
{
	const char *name = "Epilog";

	for (uint32_t i = 0; i < job->claim.count; i++) {
		const struct share *share = &job->claim.shares[i];

		if (!share_is_completing(core, share))
			continue;
		if (core->nodes[share->node].silent)
			return "NodeNotResponding";
		if (!share->in_hook)
			name = "TasksExiting";
	}
	return name;
}

static const char *name_reason(const struct core *core, const struct job *job, unsigned shown)
{
	if (shown == YH__JOB_FLAG__JOB_COMPLETING)
		return name_hindrance(core, job);
	if (shown == YH__JOB_FLAG__JOB_CONFIGURING)
		return job_course(job)->awaits_nodes ? "PowerUpNode" : "Prolog";
	return reason_name(job->reason);
}

static bool needs_cause(Yh__Store__Reason reason)
{
	return reason == YH__STORE__REASON__REQ_NODE_NOT_AVAIL ||
	       reason == YH__STORE__REASON__RESERVATION ||
	       reason == YH__STORE__REASON__BAD_CONSTRAINTS ||
	       reason == YH__STORE__REASON__JOB_LAUNCH_FAILURE ||
	       reason == YH__STORE__REASON__PROLOG_FAILURE ||
	       reason == YH__STORE__REASON__SYSTEM_FAILURE;
}

/* A row, with the messages and the memory that it points to. */
struct row {
	Yh__JobList__Job job;
	Yh__JobList__Tasks tasks;
	Yh__JobList__Figures figures;
	Yh__JobList__Origin origin;
	struct rangeset named_tasks;
	char *held_nodes, *planned_nodes;
};

static char *unless_repeated(const char **last, const char *text)
{
	if (*last && (*last == text || strcmp(*last, text) == 0))
		return NULL;
	*last = text;
	return (char *)text;
}

static void describe_basics(struct page *page, const struct job *job, unsigned shown,
			    struct row *whole)
{
	Yh__JobList__Job *row = &whole->job;

	*row = (Yh__JobList__Job)YH__JOB_LIST__JOB__INIT;
	row->id = job->id;
	row->has_flag = shown >= YH__JOB_FLAG__JOB_COMPLETING;
	row->flag = (Yh__JobFlag)shown;
	row->state = row->has_flag ? job->state : (Yh__JobState)shown;
	row->uid = job->identity->uid;
	row->priority = job_priority(job);
	row->node_count = job->node_count;
	row->seconds_used = job_run_time(job, page->now) / SECOND;
	row->has_seconds_used = row->seconds_used;
	row->name = unless_repeated(&page->name, job->request->demand->name);
	row->partition = unless_repeated(&page->partition, job_partition(job));
	row->user = unless_repeated(&page->user, job->identity->user);
	row->reason = unless_repeated(&page->reason, name_reason(page->core, job, shown));
	if (shown == YH__JOB_FLAG__JOB_COMPLETING)
		row->nodes = whole->held_nodes = name_held_nodes(page->core, job, &row->node_count);
	else if (job->claim.nodes)
		row->nodes = job->claim.nodes;
}

static void describe_tasks(const struct page *page, const struct job *job, struct row *row)
{
	const struct rangeset named = sieve_tasks(page->sieve, job), *tasks = &job->part->tasks;

	if (named.count) {
		rangeset_add_common(&row->named_tasks, tasks, &named);
		tasks = &row->named_tasks;
	}
	yh__job_list__tasks__init(&row->tasks);
	row->tasks.has_are_named = row->tasks.are_named = named.count;
	row->tasks.array = job->part->array->id;
	row->tasks.tasks = rangeset_words(tasks, &row->tasks.n_tasks);
	row->tasks.throttle = job->part->array->throttle;
	row->tasks.has_throttle = row->tasks.throttle;
	row->job.tasks = &row->tasks;
}

static void add_up_shares(const struct job *job, Yh__JobList__Figures *figures)
{
	for (uint32_t i = 0; job->claim.shares && i < job->claim.count; i++) {
		figures->task_count += job->claim.shares[i].tasks;
		figures->memory += job->claim.shares[i].memory;
	}
	figures->has_memory = figures->memory;
	if (!figures->task_count)
		figures->task_count =
			job->request->demand->tasks
				?: job->node_count * (job->request->demand->tasks_per_node ?: 1);
}

static void describe_figures(const struct job *job, Yh__JobList__Figures *figures)
{
	yh__job_list__figures__init(figures);
	figures->cpu_count = job->cpu_count;
	add_up_shares(job, figures);
	figures->time_limit = job->time_limit;
	figures->wait_status = job->wait_status;
	figures->restarts = job->run;
	figures->submitted = job->submitted;
	figures->eligible = job->eligible;
	figures->started = job->started;
	figures->ended = job->ended;
	figures->begin = job_terms(job)->begin;
	figures->has_begin = figures->begin;
	if (job_course(job)->switches) {
		MESSAGE_SET(figures, suspended, job->course->switched);
		MESSAGE_SET(figures, seconds_before_suspension,
			    (job->course->switches % 2
				     ? job_run_time(job, job->course->switched)
				     : job->course->switched - job->started - job->course->paused) /
				    SECOND);
	}
}

static void describe_plan(const struct core *core, const struct job *job, struct row *row)
{
	Yh__JobList__Figures *figures = &row->figures;

	figures->preempted = job_course(job)->preempted;
	figures->has_preempted = figures->preempted;
	if (job->state != YH__JOB_STATE__JOB_PENDING)
		return;
	figures->planned_start = job_planned_start(core, job);
	figures->has_planned_start = figures->planned_start;
	const struct bitmap *nodes = figures->planned_start ? job_planned_nodes(core, job) : NULL;

	if (nodes)
		figures->planned_nodes = row->planned_nodes = conf_format_nodes(core->conf, nodes);
}

static void describe_standings(const struct core *core, const struct job *job,
			       Yh__JobList__Job *row)
{
	row->standings = xcalloc(job->ticket_count, sizeof(void *));
	for (; row->n_standings < job->ticket_count; row->n_standings++) {
		Yh__JobList__Standing standing = YH__JOB_LIST__STANDING__INIT;
		struct job there = *job;
		double factors[FACTOR_COUNT];

		there.queue = job->tickets[row->n_standings].queue;
		job_find_factors(core, &there, factors);
		standing.partition = there.queue->partition->name;
		standing.priority = job_weigh(core, &there, job_terms(job));
		standing.factors = factors;
		standing.n_factors = FACTOR_COUNT;
		row->standings[row->n_standings] = message_copy(&standing);
	}
}

static void describe_origin(const struct core *core, const struct job *job,
			    Yh__JobList__Origin *origin)
{
	yh__job_list__origin__init(origin);
	origin->gid = job->identity->gid;
	origin->cluster = core->conf->cluster_name ?: "";
	origin->host = job->request->submit_host;
	origin->session = job->request->submit_session;
	origin->work_directory = job->request->work_directory;
	origin->is_batch = job->request->batch != NULL;
	origin->may_requeue = job_may_be_requeued(core, job);
}

static void describe_parts(const struct page *page, const struct job *job, struct row *whole)
{
	Yh__JobList__Job *row = &whole->job;

	row->has_why_is_cause = row->why_is_cause = job->why && needs_cause(job->reason);
	if (WANTS(page, WHY) || (WANTS(page, CAUSE) && row->why_is_cause))
		row->why = job->why;
	if (WANTS(page, FIGURES)) {
		describe_figures(job, row->figures = &whole->figures);
		describe_plan(page->core, job, whole);
	}
	if (WANTS(page, STANDINGS))
		describe_standings(page->core, job, row);
	if (WANTS(page, ORIGIN))
		describe_origin(page->core, job, row->origin = &whole->origin);
	if (WANTS(page, DEMAND))
		row->demand = job->request->demand;
	if (WANTS(page, TERMS))
		row->terms = job->request->terms;
	if (WANTS(page, BATCH))
		row->batch = job->request->batch;
	if (WANTS(page, DEPENDENCY))
		row->dependency = dependency_format(job);
	if (WANTS(page, HOLDINGS))
		holdings_describe(page->core, job, row);
}

static bool is_brief(const struct page *page, const Yh__JobList__Job *row)
{
	return !(page->parts & ~YH__LIST_JOBS__PART__CAUSE) && !row->why_is_cause && !row->name &&
	       !row->partition && !row->user && !row->reason && !*row->nodes && !row->has_flag &&
	       !row->has_seconds_used && !row->tasks && !row->component;
}

static void add_brief_row(struct page *page, const Yh__JobList__Job *row)
{
	const uint32_t numbers[BRIEF_ROW_LENGTH] = {
		[BRIEF_PLACE] = page->whole_row_count,
		[BRIEF_ID] = row->id,
		[BRIEF_STATE] = row->state,
		[BRIEF_UID] = row->uid,
		[BRIEF_PRIORITY] = row->priority,
		[BRIEF_NODE_COUNT] = row->node_count,
	};

	buffer_append(&page->brief_rows, numbers, sizeof(numbers));
}

/* Packed messages that follow each other read as one, with their rows joined. */
static void add_whole_row(struct page *page, Yh__JobList__Job *row)
{
	Yh__JobList list = YH__JOB_LIST__INIT;

	list.jobs = &row;
	list.n_jobs = 1;
	message_pack(&list, &page->packed);
	page->whole_row_count++;
}

static bool offer_row(struct page *page, const struct job *job, unsigned shown,
		      const Yh__JobList__Component *component)
{
	if (!sieve_admits(page->sieve, job, shown))
		return false;
	struct row row;

	row.named_tasks = (struct rangeset){0};
	row.held_nodes = row.planned_nodes = NULL;
	describe_basics(page, job, shown, &row);
	if (job->part)
		describe_tasks(page, job, &row);
	describe_parts(page, job, &row);
	row.job.component = (Yh__JobList__Component *)component;
	if (is_brief(page, &row.job)) { /* and so has nothing to free */
		add_brief_row(page, &row.job);
		return true;
	}
	add_whole_row(page, &row.job);
	holdings_release(&row.job);
	rangeset_release(&row.named_tasks);
	while (row.job.n_standings)
		message_free(row.job.standings[--row.job.n_standings]);
	free(row.job.standings);
	free(row.held_nodes);
	free(row.planned_nodes);
	free(row.job.dependency);
	return true;
}

bool page_offer(struct page *page, const struct job *job, unsigned shown)
{
	Yh__JobList__Component component = YH__JOB_LIST__COMPONENT__INIT;
	bool is_shown = false;

	if (!job->components)
		return offer_row(page, job, shown, NULL);
	for (component.count = job->components->count; component.offset < component.count;
	     component.offset++) {
		AUTO_HET_VIEW struct het_view view = {0};

		is_shown |=
			offer_row(page, het_view(&view, job, component.offset), shown, &component);
	}
	return is_shown;
}

Yh__Reply page_finish(struct page *page, Yh__JobList *head)
{
	Yh__Reply reply = YH__REPLY__INIT;

	MESSAGE_SET(head, now, page->now);
	head->brief_rows = (uint32_t *)buffer_data(&page->brief_rows);
	head->n_brief_rows = buffer_size(&page->brief_rows) / sizeof(uint32_t);
	message_pack(head, &page->packed);
	reply.body_case = YH__REPLY__BODY_JOBS;
	reply.jobs = bytes_field(buffer_bytes(&page->packed));
	return reply;
}

void page_release(struct page *page)
{
	buffer_release(&page->packed);
	buffer_release(&page->brief_rows);
}
