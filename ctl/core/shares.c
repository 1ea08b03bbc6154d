/* Writes a claim's shares as messages. */
#include "ctl/core/shares.h"

void share_list_release(struct share_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct share_list){0};
}

static Yh__Share *describe(const struct share *job, const struct share *step)
{
	Yh__Share *message = NEW(Yh__Share);

	yh__share__init(message);
	message->job_memory = job->memory;
	message->step_memory = step->memory ?: job->memory;
	message->has_job_memory = message->job_memory > 0;
	message->has_step_memory = message->step_memory > 0;
	return message;
}

static bool are_alike(const struct share *a, const struct share *b)
{
	return a->memory == b->memory;
}

void shares_describe(const struct claim *claim, struct share_list *list)
{
	const struct share *job = claim->job->claim.shares, *last_job = NULL;

	for (const struct share *step = claim->shares; step < claim->shares + claim->count;
	     step++) {
		while (job->node < step->node)
			job++;
		if (!last_job || !are_alike(job, last_job) || !are_alike(step, step - 1)) {
			RESERVE(list->items, list->capacity, list->count + 1);
			list->items[list->count++] = describe(job, step);
		}
		list->items[list->count - 1]->nodes++;
		last_job = job;
	}
}
