/* From a job's id to rows. */
#include "cli/stat/query.h"

#include <string.h>

void query_release(struct query *query)
{
	replies_release(&query->replies);
	free(query->rows);
}

static void take_page(struct query *query, uint32_t job, const Yh__UsageList *page)
{
	RESERVE(query->rows, query->capacity, query->count + page->n_usages);
	for (size_t i = 0; i < page->n_usages; i++) {
		if (usage_is_whole(page->usages[i]))
			query->rows[query->count++] = (struct stat_row){job, page->usages[i]};
	}
	query->lost = page->lost;
}

static void keep_one_step(struct query *query, size_t first)
{
	size_t chosen = first;

	while (chosen + 1 < query->count && !query->rows[chosen].usage->running_tasks)
		chosen++;
	const Yh__Usage *usage = query->rows[chosen].usage;

	/* The script comes last. Once it has ended too, the last step that it ran says more. */
	if (chosen > first && usage->step == YH__STEP_NUMBER__BATCH_STEP && !usage->running_tasks)
		chosen--;
	query->rows[first] = query->rows[chosen];
	query->count = first + 1;
}

static void put_script_first(struct query *query, size_t first)
{
	struct stat_row *rows = query->rows + first, last = query->rows[query->count - 1];

	if (last.usage->step != YH__STEP_NUMBER__BATCH_STEP)
		return;
	memmove(rows + 1, rows, (query->count - first - 1) * sizeof(*rows));
	*rows = last;
}

static int fetch(struct query *query, struct contact *contact, struct job_id id, Yh__Stat stat,
		 struct error *error)
{
	size_t first_reply = query->replies.count, first_row = query->count;
	Yh__Request request = YH__REQUEST__INIT;

	stat.job = id.job;
	stat.has_step = id.has_step;
	stat.step = id.step;
	request.body_case = YH__REQUEST__BODY_STAT;
	request.stat = &stat;
	query->lost = NULL;
	int result =
		contact_fetch(contact, &request, YH__REPLY__BODY_USAGES, &query->replies, error);

	if (result < 0)
		return result;
	for (size_t i = first_reply; i < query->replies.count; i++)
		take_page(query, id.job, query->replies.items[i]->usages);
	if (query->count == first_row && query->lost)
		return FAIL(error, EHOSTUNREACH, "no answer from %s", query->lost);
	return 0;
}

int query_ask(struct query *query, struct contact *contact, struct job_id id,
	      enum query_extent extent, struct error *error)
{
	size_t first = query->count;
	Yh__Stat stat = YH__STAT__INIT;

	MESSAGE_SET(&stat, by_node, extent == QUERY_BY_NODE);
	int result = fetch(query, contact, id, stat, error);

	if (result < 0)
		return result;
	if (query->count == first)
		return FAIL(error, ENODATA, "no task of %s has started",
			    id.has_step ? "that step" : "that job");
	if (extent == QUERY_ONE_STEP)
		keep_one_step(query, first);
	else if (extent == QUERY_ALL_STEPS)
		put_script_first(query, first);
	return 0;
}

int query_ask_pids(struct query *query, struct contact *contact, struct job_id id, bool all_steps,
		   struct error *error)
{
	size_t first = query->count, kept = first;
	Yh__Stat stat = YH__STAT__INIT;

	MESSAGE_SET(&stat, by_node, true);
	MESSAGE_SET(&stat, with_pids, true);
	int result = fetch(query, contact, id, stat, error);

	if (result < 0)
		return result;
	for (size_t i = first; i < query->count; i++) {
		const Yh__Usage *usage = query->rows[i].usage;

		if (usage->running_tasks &&
		    (all_steps || kept == first || usage->step == query->rows[first].usage->step))
			query->rows[kept++] = query->rows[i];
	}
	query->count = kept;
	if (kept == first)
		return FAIL(error, ENODATA, "no task of %s is running",
			    id.has_step ? "that step" : "that job");
	return 0;
}
