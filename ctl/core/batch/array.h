/*
 * Job arrays. An array begins as one job that stands for all its tasks. A task gets a job and an id
 * of its own when it starts, or is treated apart; the last keeps the array's.
 */
#pragma once

#include "base/set/tasklist.h"
#include "ctl/core/core.h"

enum stage { STAGE_WAITING, STAGE_ACTIVE, STAGE_DONE, STAGE_COUNT };

/* It lasts as long as any of its jobs. */
struct array {
	uint32_t id;
	uint32_t size, first, last, stride;
	uint32_t throttle; /* or 0 */
	uint32_t active;
	bool has_failed; /* a task has */
	bool has_begun;	 /* and mail has said so */
	struct list parts[STAGE_COUNT];
	struct list dependents; /* conditions that are about all of it */
	struct index_entry entry;
};

struct part {
	struct array *array;
	struct job *job;
	struct rangeset tasks;
	enum stage stage;
	struct list_item item;
};

struct array *core_find_array(const struct core *core, uint32_t id);

/* Makes a job that has its id into a whole array. */
void array_create(struct core *core, struct job *job, const struct tasklist *list);
void array_join(struct array *array, struct job *job, const struct rangeset *tasks);
/* These two accept a job of no array. */
void array_leave(struct core *core, struct job *job);
/* After a job has started or concluded. */
void array_follow(struct core *core, struct job *job);
/* Has the array stored anew, after a change to what all its jobs record. */
void array_save(struct core *core, const struct array *array);

/* It borrows from the job. */
Yh__Store__Part array_describe(const struct part *part);
int array_restore(struct core *core, struct job *job, const Yh__Store__Part *stored);

static inline bool array_is_over(const struct array *array)
{
	return !array->active && list_is_empty(&array->parts[STAGE_WAITING]);
}

/* How many jobs it stands for. */
static inline uint32_t job_size(const struct job *job)
{
	return job->part ? rangeset_size(&job->part->tasks) : 1;
}

/* Of two jobs, the one with the lower was submitted first. */
static inline uint32_t job_seniority(const struct job *job)
{
	return job->part ? job->part->array->id : job->id;
}

static inline bool job_is_throttled(const struct job *job)
{
	const struct array *array = job->part ? job->part->array : NULL;

	return array && array->throttle && array->active >= array->throttle;
}
