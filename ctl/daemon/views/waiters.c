/* AwaitJobs. Each name has a waiter, which an event finds by its job's id or its array's. */
#include "ctl/daemon/views/waiters.h"

#include <sys/wait.h>

#include "ctl/core/choice/named.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

struct waiter {
	struct vigil *vigil;
	struct rangeset named; /* tasks; or none, for all */
	struct rangeset open;  /* those that have yet to conclude */
	Yh__JobOutcome worst;  /* so far. It owns its text */
	bool is_on_array, is_indexed;
	struct index_entry entry;
};

/* All the waiters of one call. */
struct vigil {
	struct call *call;
	struct index *index;
	size_t count, open;
	struct waiter waiters[];
};

static void leave_index(struct waiter *waiter)
{
	struct index *index = waiter->vigil->index;

	if (!waiter->is_indexed)
		return;
	waiter->is_indexed = false;
	index_remove(index, &waiter->entry);
	if (!index->count)
		index_release(index);
}

static void vigil_destroy(void *state)
{
	struct vigil *vigil = state;

	for (size_t i = 0; i < vigil->count; i++) {
		struct waiter *waiter = &vigil->waiters[i];

		leave_index(waiter);
		rangeset_release(&waiter->named);
		rangeset_release(&waiter->open);
		free(waiter->worst.why);
	}
	free(vigil);
}

/* A job that was stopped has not succeeded, even if its script caught the signal and left with 0.
 */
static uint32_t exit_code_of(const struct job *job)
{
	int status = (int)job->wait_status;

	if (WIFSIGNALED(status))
		return 128 + WTERMSIG(status);
	return WEXITSTATUS(status) ?: job->state != YH__JOB_STATE__JOB_COMPLETED;
}

static void note_outcome(struct waiter *waiter, const struct job *job, const struct rangeset *tasks)
{
	Yh__JobOutcome *worst = &waiter->worst;
	uint32_t code = exit_code_of(job);

	if (worst->why && code <= worst->code)
		return;
	worst->code = code;
	worst->has_task = code && waiter->is_on_array;
	worst->task = tasks ? tasks->ranges[0].first : 0;
	text_replace(&worst->why, job->why ?: "has ended");
}

/* Returns whether the job has any of the waiter's tasks. */
static bool note_part(struct waiter *waiter, const struct job *job)
{
	AUTO_RANGESET struct rangeset common = {0};
	const struct rangeset *tasks = &job->part->tasks;

	if (waiter->named.count) {
		rangeset_add_common(&common, tasks, &waiter->named);
		tasks = &common;
	}
	if (!tasks->count || job->superseded)
		return false;
	if (job->concluded) {
		rangeset_subtract(&waiter->open, tasks);
		note_outcome(waiter, job, tasks);
	} else {
		rangeset_add_set(&waiter->open, tasks);
	}
	return true;
}

static bool survey_array(struct waiter *waiter, const struct array *array)
{
	uint32_t remembered = 0;
	bool is_found = false;

	waiter->is_on_array = true;
	waiter->worst.code = 0;
	free(TAKE(waiter->worst.why));
	for (int stage = STAGE_DONE; stage >= 0; stage--) {
		LIST_FOR_EACH(struct part, part, &array->parts[stage], item) {
			is_found |= note_part(waiter, part->job);
			remembered += part->job->superseded ? 0 : job_size(part->job);
		}
	}
	if (!waiter->named.count && !waiter->worst.code && array->has_failed &&
	    remembered < array->size) {
		waiter->worst.code = 1;
		waiter->worst.has_task = false;
		text_replace(&waiter->worst.why, "had a task that failed, more than MinJobAge ago");
	}
	return is_found;
}

/* Returns whether there is such a job. */
static bool survey(struct waiter *waiter, const struct core *core)
{
	const struct array *array = core_find_array(core, waiter->worst.id);
	const struct job *job = core_find_job(core, waiter->worst.id);

	if (array)
		return survey_array(waiter, array);
	if (!job || waiter->named.count)
		return false;
	if (job->concluded)
		note_outcome(waiter, job, NULL);
	else
		rangeset_add(&waiter->open, 0);
	return true;
}

/* The last one ends the call, and with it the vigil. */
static void answer(struct waiter *waiter)
{
	Yh__Reply reply = YH__REPLY__INIT;

	leave_index(waiter);
	reply.body_case = YH__REPLY__BODY_OUTCOME;
	reply.outcome = &waiter->worst;
	MESSAGE_SET(&reply, more, --waiter->vigil->open > 0);
	call_reply_when_committed(waiter->vigil->call, &reply);
}

static void hear(struct waiter *waiter, const struct job *job, enum job_event event)
{
	if (!waiter->is_on_array) {
		if (event == JOB_CONCLUDED) {
			note_outcome(waiter, job, NULL);
			answer(waiter);
		}
		return;
	}
	/* A task that had concluded is to run again, so its outcome no longer counts. */
	if (event == JOB_REQUEUED && !rangeset_overlaps(&waiter->open, &job->part->tasks))
		survey_array(waiter, job->part->array);
	else
		note_part(waiter, job);
	if (!waiter->open.count)
		answer(waiter);
}

/* A call has one waiter for an id, so ending it cannot free the next. */
static void tell(struct index *index, uint32_t id, const struct job *job, enum job_event event)
{
	for (struct index_entry *entry = index_find(index, id), *next; entry; entry = next) {
		next = index_find_next(entry);
		hear(CONTAINER_OF(entry, struct waiter, entry), job, event);
	}
}

void waiters_hear(struct controller *controller, const struct job *job, enum job_event event)
{
	if ((event != JOB_CONCLUDED && event != JOB_REQUEUED) || job->superseded)
		return;
	tell(&controller->waiters, job->id, job, event);
	if (job->part && job->part->array->id != job->id)
		tell(&controller->waiters, job->part->array->id, job, event);
}

static int enlist(struct vigil *vigil, const struct core *core, const Yh__JobName *name,
		  struct error *error)
{
	struct waiter *waiter = &vigil->waiters[vigil->count++];
	struct rangeset tasks = named_tasks(name);

	waiter->vigil = vigil;
	yh__job_outcome__init(&waiter->worst);
	waiter->worst.id = name->id;
	rangeset_add_set(&waiter->named, &tasks);
	if (!policy_shows_job(core, access_job_viewer(vigil->call->client),
			      core_find_job(core, name->id)) ||
	    !survey(waiter, core))
		return FAIL(error, ENOENT, "Invalid job id specified: there is no %s %u",
			    tasks.count ? "such task of job" : "job", name->id);
	waiter->is_indexed = true;
	index_add(vigil->index, &waiter->entry, name->id);
	return 0;
}

int handle_await_jobs(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const struct core *core = controller_core(controller);
	const Yh__AwaitJobs *await = request->await_jobs;
	size_t count = await->n_jobs;
	Yh__Reply accepted = YH__REPLY__INIT;
	int result = named_check(await->jobs, count, error);

	if (result < 0)
		return result;
	struct vigil *vigil = xcalloc(1, sizeof(*vigil) + count * sizeof(*vigil->waiters));

	*vigil = (struct vigil){.call = call, .index = &controller->waiters, .open = count};
	call->state = vigil;
	call->destroy_state = vigil_destroy;
	for (size_t i = 0; result == 0 && i < count; i++)
		result = enlist(vigil, core, await->jobs[i], error);
	if (result < 0)
		return result;
	MESSAGE_SET(&accepted, more, count > 0);
	call_reply(call, &accepted);
	for (size_t i = 0; i < count; i++)
		if (!vigil->waiters[i].open.count)
			answer(&vigil->waiters[i]);
	return 0;
}
