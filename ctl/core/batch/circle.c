/* Finds a job that waits, by way of others, for itself. Only an update can bring that about. */
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"

struct search {
	const struct job *goal;
	struct rangeset seen;
	const struct job **stack;
	size_t count, capacity;
	bool has_found;
};

static void reach(struct search *search, const struct job *job)
{
	search->has_found |= job == search->goal;
	if (!job || !job->dependency || !rangeset_add(&search->seen, job->id))
		return;
	RESERVE(search->stack, search->capacity, search->count + 1);
	search->stack[search->count++] = job;
}

static void follow(const struct core *core, struct search *search, const struct job *job)
{
	for (uint32_t i = 0; i < job->dependency->count; i++) {
		const struct condition *condition = &job->dependency->conditions[i];
		const struct array *array = core_find_array(core, condition->target);

		if (!condition->list)
			continue;
		if (condition->on_array && array)
			LIST_FOR_EACH(struct part, part, &array->parts[STAGE_WAITING], item)
				reach(search, part->job);
		else
			reach(search, core_find_job(core, condition->target));
	}
}

bool dependency_is_circular(const struct core *core, const struct job *job)
{
	struct search search = {.goal = job};

	if (job->dependency)
		follow(core, &search, job);
	while (search.count && !search.has_found)
		follow(core, &search, search.stack[--search.count]);
	rangeset_release(&search.seen);
	free(search.stack);
	return search.has_found;
}
