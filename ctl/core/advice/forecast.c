/* When a job starts, if each job before it takes all its time. */
#include "ctl/core/advice/private.h"
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/job/span.h"
#include "ctl/core/queue/queue.h"
#include "wire/message.h"

/* `nodes` may be NULL, and `start` 0. */
static Yh__Forecast *describe(const struct core *core, const struct job *job, int64_t start,
			      const struct bitmap *nodes)
{
	Yh__Forecast forecast = YH__FORECAST__INIT;
	AUTO_FREE char *names = nodes ? conf_format_nodes(core->conf, nodes) : xstrdup("");

	forecast.job = job->id;
	forecast.has_start = start;
	forecast.start = start;
	forecast.partition = job->queue->partition->name;
	forecast.nodes = names;
	forecast.cpu_count = job->cpu_count;
	return message_copy(&forecast);
}

Yh__Forecast *job_forecast(const struct core *core, const struct job *job)
{
	int64_t start = job_planned_start(core, job);

	return start ? describe(core, job, start, job_planned_nodes(core, job)) : NULL;
}

/* Behind too many jobs to plan for, or with no backfill, it comes after the last of its queue. */
static int64_t find_start(const struct core *core, const struct ticket *ticket,
			  struct bitmap *nodes)
{
	AUTO(timetable) table = backfill_plan_ahead_of(core, ticket);
	struct interval starts = {MAX(core->now.wall, job_terms(ticket->job)->begin), NEVER - 1};

	if (!table || (!core_backfills(core) && trial_find_rival(ticket)))
		starts.from = MAX(starts.from, backfill_latest_start(core, ticket->queue));
	table = table ?: timetable_draw(core);
	return starts.from == NEVER ? NEVER : timetable_book(core, table, ticket, starts, nodes);
}

static Yh__Forecast *forecast_trial(const struct core *core, struct job *trial)
{
	AUTO(bitmap) best_nodes = NULL;
	struct queue *best_queue = trial->queue;
	int64_t best = NEVER;

	for (uint32_t i = 0; i < (trial->components ? 1 : trial->ticket_count); i++) {
		const struct ticket *ticket = &trial->tickets[i];
		AUTO(bitmap) nodes = bitmap_create(core->conf->node_count);

		job_adapt(core, trial, ticket->queue);
		int64_t start = queue_is_scheduled(ticket->queue) && !ticket->excess
					? find_start(core, ticket, nodes)
					: NEVER;

		if (start < best) {
			best = start;
			best_queue = ticket->queue;
			bitmap_destroy(best_nodes);
			best_nodes = TAKE(nodes);
		}
	}
	job_adapt(core, trial, best_queue);
	return describe(core, trial, best < core->now.wall + INDEFINITE ? best : 0, best_nodes);
}

int job_rehearse(const struct core *core, const struct user *user, const Yh__Allocate *request,
		 Yh__Forecast **forecast, struct error *error)
{
	AUTO(job) trial = NULL;
	int result = job_prepare(core, user, request, &trial, error);

	if (result)
		return result;
	trial->id = core->next_job;
	trial_rank(core, trial, trial->id);
	*forecast = forecast_trial(core, trial);
	return 0;
}
