/* The view of jobs. It notes their ids when asked, and describes each as its page is sent. */
#include "base/set/hostlist.h"
#include "ctl/core/limits.h"
#include "ctl/daemon/requests/handlers.h"

enum { JOBS_PER_PAGE = 256 };

struct page {
	Yh__JobList__Job jobs[JOBS_PER_PAGE], *pointers[JOBS_PER_PAGE];
	char *held_nodes[JOBS_PER_PAGE];
	size_t count;
};

/* The nodes that keep a job COMPLETING, for the caller to free; or NULL if there are none. */
static char *name_held_nodes(const struct core *core, const struct job *job, uint32_t *count)
{
	if (!state_has_ended(job->state) || !job->claim.unreleased)
		return NULL;
	AUTO(hostlist) names = hostlist_create();

	for (uint32_t i = 0; i < job->claim.count; i++)
		if (share_is_completing(core, &job->claim.shares[i]))
			hostlist_append(names, core->conf->nodes[job->claim.shares[i].node].name);
	*count = hostlist_count(names);
	return *count ? hostlist_format(names) : NULL;
}

/* What a completing job waits for, on the node that is furthest behind. */
static char *name_hindrance(const struct core *core, const struct job *job)
{
	char *name = "Epilog";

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

static void describe(const struct job *job, Yh__JobList__Job *row)
{
	const Yh__Demand *demand = job->request->demand;

	yh__job_list__job__init(row);
	row->id = job->id;
	row->name = demand->name;
	row->partition = job_partition(job);
	row->uid = job->identity->uid;
	row->user = job->identity->user;
	row->state = job->state;
	row->reason = job_is_preparing(job) ? "Prolog" : (char *)reason_name(job->reason);
	row->node_count = job->node_count;
	row->cpu_count = job->cpu_count;
	row->nodes = job->claim.nodes ? job->claim.nodes : "";
	row->time_limit = job->time_limit;
	row->submitted = job->submitted;
	row->started = job->started;
	row->ended = job->ended;
	row->wait_status = job->wait_status;
	row->work_directory = job->request->work_directory;
	row->has_memory_per_node = demand->has_memory_per_node;
	row->memory_per_node = demand->memory_per_node;
	row->generics = demand->generics;
	row->gpu_type = demand->gpu_type;
	row->has_gpus_per_node = demand->has_gpus_per_node;
	row->gpus_per_node = demand->gpus_per_node;
	row->has_hidden = row->hidden = job->queue && job->queue->partition->hidden;
}

static void add_job(struct page *page, const struct core *core, const struct job *job,
		    bool with_ended)
{
	Yh__JobList__Job *row = &page->jobs[page->count];
	uint32_t held_count = 0;
	char *held = name_held_nodes(core, job, &held_count);

	if (state_has_ended(job->state) && !held && !with_ended)
		return;
	describe(job, row);
	if (held) {
		row->completing = true;
		row->reason = name_hindrance(core, job);
		row->nodes = held;
		row->node_count = held_count;
	}
	page->held_nodes[page->count] = held;
	page->pointers[page->count++] = row;
}

static bool send_page(struct call *call)
{
	const struct core *core = call->client->controller->core;
	struct view *view = &call->view;
	AUTO_FREE struct page *page = xmalloc(sizeof(*page));
	Yh__JobList list = YH__JOB_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	for (page->count = 0; page->count < JOBS_PER_PAGE && view->next < view->count;) {
		const struct job *job = core_find_job(core, view->ids[view->next++]);

		if (job)
			add_job(page, core, job, view->with_ended);
	}
	list.now = clock_wall();
	list.jobs = page->pointers;
	list.n_jobs = page->count;
	reply.body_case = YH__REPLY__BODY_JOBS;
	reply.jobs = &list;
	call_send_page(call, &reply, view->next < view->count);
	for (size_t i = 0; i < page->count; i++)
		free(page->held_nodes[i]);
	return view->next < view->count;
}

static int ascending(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static void note_named(struct view *view, const Yh__ListJobs *request)
{
	view->ids = xmemdup(request->ids, request->n_ids * sizeof(*view->ids));
	qsort(view->ids, request->n_ids, sizeof(*view->ids), ascending);
	for (size_t i = 0; i < request->n_ids; i++)
		if (i == 0 || view->ids[i] != view->ids[view->count - 1])
			view->ids[view->count++] = view->ids[i];
}

static void note_all(struct view *view, const struct core *core)
{
	view->ids = xcalloc(core->job_index.count, sizeof(*view->ids));
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (!job->superseded && (view->with_ended || job->list != &core->finished))
			view->ids[view->count++] = job->id;
}

int handle_list_jobs(struct call *call, const Yh__Request *request, struct error *error)
{
	const Yh__ListJobs *list = request->list_jobs;

	if (list->n_ids > LIMIT_LISTED_IDS)
		return FAIL(error, E2BIG, "%zu jobs were named, and the limit is %d", list->n_ids,
			    LIMIT_LISTED_IDS);
	call->view = (struct view){.send_page = send_page, .with_ended = list->ended};
	if (list->n_ids)
		note_named(&call->view, list);
	else
		note_all(&call->view, call->client->controller->core);
	call_start_view(call);
	return 0;
}
