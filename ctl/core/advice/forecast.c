/* When a job would fit, if each running job ran to its time limit and no other started. */
#include "base/text/duration.h"
#include "ctl/core/advice/private.h"
#include "ctl/core/claim.h"
#include "ctl/core/het/job.h"
#include "ctl/core/queue/queue.h"
#include "wire/message.h"

static int64_t expected_end(const struct core *core, const struct job *job)
{
	if (job->time_limit == DURATION_UNLIMITED || job->state != YH__JOB_STATE__JOB_RUNNING)
		return NEVER;
	return core->now.wall +
	       MAX(job->time_limit * SECOND - job_run_time(job, core->now.wall), 1);
}

/* The core as it would be at a later moment, as far as fitting a job looks at it. */
static struct core future_create(const struct core *core, int64_t moment)
{
	struct core future = *core;

	future.nodes = xcalloc(core->conf->node_count, sizeof(*future.nodes));
	future.licenses_used = xcalloc(core->licenses.count, sizeof(*future.licenses_used));
	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		struct node *node = &future.nodes[i];

		*node = core->nodes[i];
		node->running = node->completing = (struct usage){0};
		node->held = (struct holding){0};
		node->crowd = (struct crowd){0};
	}
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		if (expected_end(core, job) <= moment)
			continue;
		licenses_take(&future, &(struct job){.request = job->request});
		for (uint32_t i = 0; i < job->claim.count && !job->claim.cpus_are_lifted; i++)
			if (job->claim.shares[i].state == SHARE_IN_USE)
				claim_occupy(&future, &job->claim, &job->claim.shares[i]);
	}
	return future;
}

static void future_release(struct core *future)
{
	for (uint32_t i = 0; i < future->conf->node_count; i++) {
		holding_release(&future->nodes[i].held);
		crowd_release(&future->nodes[i].crowd);
	}
	free(future->nodes);
	free(future->licenses_used);
}

static void note_nodes(struct selection *selection, struct bitmap *nodes)
{
	for (size_t i = 0; i < selection->chosen; i++)
		bitmap_set(nodes, selection->offers[i].node);
}

/* If it fits, adds its nodes and leaves it adapted to their partition. */
static bool place(const struct core *core, struct job *trial, struct bitmap *nodes)
{
	AUTO_PARTING struct parting parting = {0};
	struct license_want want;

	if (licenses_lacking(core, job_terms(trial)->licenses, NULL, NULL, &want))
		return false;
	if (trial->components) {
		if (het_find_halted(trial) || !het_fit(core, trial, OUTLOOK_NOW, &parting))
			return false;
		for (uint32_t i = 0; i < trial->components->count; i++)
			note_nodes(&parting.selections[i], nodes);
		return true;
	}
	for (uint32_t i = 0; i < trial->ticket_count; i++) {
		AUTO_SELECTION struct selection selection = {0};
		const struct ticket *ticket = &trial->tickets[i];

		job_adapt(core, trial, ticket->queue);
		if (queue_is_scheduled(ticket->queue) && !ticket->excess &&
		    job_fit(core, trial, OUTLOOK_NOW, &selection)) {
			note_nodes(&selection, nodes);
			return true;
		}
	}
	return false;
}

/* Its nodes then, for the caller to destroy; or NULL. */
static struct bitmap *place_at(const struct core *core, struct job *trial, int64_t moment)
{
	__attribute__((cleanup(future_release))) struct core future = future_create(core, moment);
	AUTO(bitmap) nodes = bitmap_create(core->conf->node_count);

	return place(&future, trial, nodes) ? TAKE(nodes) : NULL;
}

static int ascending(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* NEVER is a moment too: the one by which all jobs have ended. */
static int64_t find_start(const struct core *core, struct job *trial, int64_t soonest)
{
	AUTO_FREE int64_t *moments = NULL;
	size_t low = 0, count = 0, capacity = 0;

	RESERVE(moments, capacity, 1);
	moments[count++] = soonest;
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		RESERVE(moments, capacity, count + 1);
		moments[count++] = MAX(expected_end(core, job), soonest);
	}
	qsort(moments, count, sizeof(*moments), ascending);
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		AUTO(bitmap) nodes = place_at(core, trial, moments[middle]);

		if (nodes)
			high = middle;
		else
			low = middle + 1;
	}
	return low < count ? moments[low] : NEVER;
}

/* It starts no sooner than the job at the head of its queue. */
static int64_t find_soonest(const struct core *core, const struct job *trial)
{
	int64_t soonest = MAX(core->now.wall, job_terms(trial)->begin);
	const struct ticket *rival =
		trial->ticket_count == 1 ? trial_find_rival(trial->tickets) : NULL;
	AUTO(job) ahead = rival ? trial_create(core, rival->job, rival->job->request) : NULL;

	return ahead ? find_start(core, ahead, soonest) : soonest;
}

Yh__Forecast *trial_forecast(const struct core *core, struct job *trial)
{
	Yh__Forecast forecast = YH__FORECAST__INIT;
	int64_t start = find_start(core, trial, find_soonest(core, trial));
	AUTO(bitmap) nodes = place_at(core, trial, start);
	AUTO_FREE char *names = nodes ? conf_format_nodes(core->conf, nodes) : xstrdup("");

	forecast.job = trial->id;
	forecast.has_start = start != NEVER;
	forecast.start = start;
	forecast.partition = trial->queue->partition->name;
	forecast.nodes = names;
	forecast.cpu_count = trial->cpu_count;
	return message_copy(&forecast);
}

int job_rehearse(const struct core *core, const struct user *user, const Yh__Allocate *request,
		 Yh__Forecast **forecast, struct error *error)
{
	AUTO(job) trial = NULL;
	int result = job_prepare(core, user, request, &trial, error);

	if (result < 0)
		return result;
	trial_rank(trial, core->next_job, core->next_job);
	*forecast = trial_forecast(core, trial);
	return 0;
}
