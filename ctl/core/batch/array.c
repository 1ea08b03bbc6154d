/* Keeps track of an array's jobs, and of how far each has come. */
#include "ctl/core/batch/array.h"

#include "ctl/core/effects/journal.h"
#include "ctl/core/queue/queue.h"

struct array *core_find_array(const struct core *core, uint32_t id)
{
	struct index_entry *entry = index_find(&core->array_index, id);

	return entry ? CONTAINER_OF(entry, struct array, entry) : NULL;
}

static void enter_stage(struct part *part)
{
	const struct job *job = part->job;

	part->stage = job->concluded				 ? STAGE_DONE
		      : job->state == YH__JOB_STATE__JOB_PENDING ? STAGE_WAITING
								 : STAGE_ACTIVE;
	part->array->active += part->stage == STAGE_ACTIVE;
	list_append(&part->array->parts[part->stage], &part->item);
}

static void leave_stage(struct part *part)
{
	part->array->active -= part->stage == STAGE_ACTIVE;
	list_remove(&part->array->parts[part->stage], &part->item);
}

void array_join(struct array *array, struct job *job, const struct rangeset *tasks)
{
	struct part *part = job->part = NEW(struct part);

	part->array = array;
	part->job = job;
	rangeset_add_set(&part->tasks, tasks);
	enter_stage(part);
}

static struct array *add(struct core *core, const struct array *facts)
{
	struct array *array = xmemdup(facts, sizeof(*facts));

	index_add(&core->array_index, &array->entry, array->id);
	return array;
}

void array_create(struct core *core, struct job *job, const struct tasklist *list)
{
	const struct rangeset *tasks = &list->tasks;
	const struct array facts = {
		.id = job->id,
		.size = rangeset_size(tasks),
		.first = tasks->ranges[0].first,
		.last = tasks->ranges[tasks->count - 1].end - 1,
		.stride = tasklist_stride(tasks),
		.throttle = list->throttle,
	};

	array_join(add(core, &facts), job, tasks);
}

void array_leave(struct core *core, struct job *job)
{
	struct part *part = TAKE(job->part);

	if (!part)
		return;
	struct array *array = part->array;

	leave_stage(part);
	rangeset_release(&part->tasks);
	free(part);
	if (array_is_over(array) && list_is_empty(&array->parts[STAGE_DONE])) {
		index_remove(&core->array_index, &array->entry);
		free(array);
	}
}

void array_save(struct core *core, const struct array *array)
{
	for (int stage = 0; stage < STAGE_COUNT; stage++)
		LIST_FOR_EACH(struct part, part, &array->parts[stage], item)
			journal_save(core, &part->job->record, CHANGES_LAZY);
}

void array_follow(struct core *core, struct job *job)
{
	if (!job->part)
		return;
	struct array *array = job->part->array;
	bool was_throttled = job_is_throttled(job);

	leave_stage(job->part);
	enter_stage(job->part);
	if (job->concluded && !job->superseded && job->state != YH__JOB_STATE__JOB_COMPLETED &&
	    !array->has_failed) {
		array->has_failed = true;
		array_save(core, array);
	}
	if (was_throttled != job_is_throttled(job))
		LIST_FOR_EACH(struct part, part, &array->parts[STAGE_WAITING], item)
			job_reconsider(core, part->job);
}

Yh__Store__Part array_describe(const struct part *part)
{
	const struct array *array = part->array;
	Yh__Store__Part message = YH__STORE__PART__INIT;

	message.array = array->id;
	message.tasks = rangeset_words(&part->tasks, &message.n_tasks);
	message.size = array->size;
	message.first = array->first;
	message.last = array->last;
	message.stride = array->stride;
	message.throttle = array->throttle;
	message.has_failed = array->has_failed;
	message.has_has_begun = message.has_begun = array->has_begun;
	return message;
}

int array_restore(struct core *core, struct job *job, const Yh__Store__Part *stored)
{
	const struct array facts = {
		.id = stored->array,
		.size = stored->size,
		.first = stored->first,
		.last = stored->last,
		.stride = stored->stride,
		.throttle = stored->throttle,
		.has_failed = stored->has_failed,
		.has_begun = stored->has_begun,
	};
	struct rangeset tasks;

	if (rangeset_view(&tasks, stored->tasks, stored->n_tasks, TASKLIST_BOUND) < 0 ||
	    !tasks.count)
		return -EBADMSG;
	array_join(core_find_array(core, facts.id) ?: add(core, &facts), job, &tasks);
	return 0;
}
