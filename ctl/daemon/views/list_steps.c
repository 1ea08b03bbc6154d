/* The view of steps. It notes their ids when asked, and describes each as its page is sent. */
#include "base/set/rangeset.h"
#include "base/text/duration.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/choice/sieve.h"
#include "ctl/core/demand.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

enum { STEPS_PER_PAGE = 128 };

struct page {
	Yh__StepList__Step steps[STEPS_PER_PAGE], *pointers[STEPS_PER_PAGE];
};

static void describe(const struct step *step, Yh__StepList__Step *row)
{
	const struct job *job = step->job;

	yh__step_list__step__init(row);
	row->job = job->id;
	row->id = step->id;
	row->name = step->demand->name;
	row->partition = job_partition(job);
	row->uid = job->identity->uid;
	row->user = job->identity->user;
	row->nodes = step->claim.nodes;
	row->node_count = step->claim.count;
	for (uint32_t i = 0; i < step->claim.count; i++) {
		row->cpu_count += step->claim.shares[i].cpus;
		row->task_count += step->claim.shares[i].tasks;
	}
	row->time_limit = demand_time_limit(step->demand, DURATION_UNLIMITED);
	row->started = step->started;
	row->suspended = job->state == YH__JOB_STATE__JOB_SUSPENDED;
	if (job->part) {
		MESSAGE_SET(row, array, job->part->array->id);
		MESSAGE_SET(row, task, job->part->tasks.ranges[0].first);
	}
}

static bool send_page(struct call *call)
{
	const struct core *core = call->client->controller->core;
	struct view *view = &call->view;
	AUTO_FREE struct page *page = xmalloc(sizeof(*page));
	Yh__StepList list = YH__STEP_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	while (list.n_steps < STEPS_PER_PAGE && view->next < view->count) {
		uint64_t key = view->keys[view->next++];
		const struct step *step = core_find_step(core, key >> 32, (uint32_t)key);

		if (!step || step->state != YH__JOB_STATE__JOB_RUNNING)
			continue;
		page->pointers[list.n_steps] = &page->steps[list.n_steps];
		describe(step, &page->steps[list.n_steps++]);
	}
	list.now = clock_wall();
	list.steps = page->pointers;
	reply.body_case = YH__REPLY__BODY_STEPS;
	reply.steps = &list;
	call_send_page(call, &reply, view->next < view->count);
	return view->next < view->count;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void note_steps(struct view *view, const struct sieve *sieve, const struct job *job)
{
	if (!job->step_count || !sieve_admits_steps(sieve, job))
		return;
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		if (sieve_admits_name(sieve, step->demand->name))
			view->keys[view->count++] = step_key(job->id, step->id);
}

int handle_list_steps(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct core *core = call->client->controller->core;
	AUTO_SIEVE struct sieve sieve = {.viewer = access_job_viewer(call->client)};
	AUTO_RANGESET struct rangeset named = {0};
	struct view *view = &call->view;
	int result = sieve_prepare(&sieve, core, request->list_steps->filter, error);

	if (result < 0)
		return result;
	view->send_page = send_page;
	view->keys = xcalloc(core->step_index.count, sizeof(*view->keys));
	sieve_find_named(&sieve, core, &named);
	RANGESET_FOR_EACH(id, &named)
		note_steps(view, &sieve, core_find_job(core, id));
	if (!sieve.filter->n_jobs)
		LIST_FOR_EACH(struct job, job, &core->running, item)
			note_steps(view, &sieve, job);
	qsort(view->keys, view->count, sizeof(*view->keys), ascending);
	call_start_view(call);
	return 0;
}
