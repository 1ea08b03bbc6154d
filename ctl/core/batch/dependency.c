/* Decides the conditions of dependencies. */
#include "ctl/core/batch/dependency.h"

#include "ctl/core/batch/array.h"
#include "ctl/core/batch/namesakes.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/queue/queue.h"

#define KIND(name) YH__STORE__DEPENDENCY__KIND__##name
#define FOR_EACH_CONDITION(each, dependency)                       \
	for (struct condition * (each) = (dependency)->conditions; \
	     (each) < (dependency)->conditions + (dependency)->count; (each)++)

/* How far the job or array that a condition is about has come. */
struct progress {
	bool has_started, is_over, has_failed;
	int64_t since; /* it started */
};

struct dependency *dependency_create(bool needs_all, uint32_t count)
{
	struct dependency *dependency =
		xcalloc(1, sizeof(*dependency) + count * sizeof(*dependency->conditions));

	dependency->needs_all = needs_all;
	dependency->count = count;
	return dependency;
}

static void hang(struct condition *condition, struct list *list)
{
	if (condition->list)
		list_remove(condition->list, &condition->item);
	condition->list = list;
	if (list)
		list_append(list, &condition->item);
}

static void decide(struct condition *condition, enum standing standing)
{
	condition->standing = standing;
	hang(condition, NULL);
	rangeset_release(&condition->good);
	rangeset_release(&condition->bad);
}

void dependency_destroy(struct dependency *dependency)
{
	if (!dependency)
		return;
	FOR_EACH_CONDITION(condition, dependency)
		decide(condition, STANDING_MET);
	free(dependency);
}

void dependency_copy(struct job *to, const struct job *from)
{
	if (!from->dependency)
		return;
	to->dependency = dependency_create(from->dependency->needs_all, from->dependency->count);
	to->dependency->has_failed = from->dependency->has_failed;
	for (uint32_t i = 0; i < from->dependency->count; i++) {
		const struct condition *original = &from->dependency->conditions[i];
		struct condition *copy = &to->dependency->conditions[i];

		*copy = *original;
		copy->job = to;
		copy->list = NULL;
		copy->good = copy->bad = (struct rangeset){0};
		rangeset_add_common(&copy->good, &original->good, &to->part->tasks);
		rangeset_add_common(&copy->bad, &original->bad, &to->part->tasks);
		hang(copy, original->list);
	}
}

static void review_singleton(const struct core *core, struct condition *condition)
{
	struct job *namesake = namesakes_find_earlier(core, condition->job);

	if (!namesake) {
		decide(condition, STANDING_MET);
	} else if (condition->list != &namesake->dependents) {
		condition->target = namesake->id;
		hang(condition, &namesake->dependents);
	}
}

/* One that is forgotten has ended, and that is all that is known of it. */
static struct progress find_progress(const struct core *core, const struct condition *condition)
{
	const struct array *array = core_find_array(core, condition->target);
	const struct job *job = core_find_job(core, condition->target);

	if (condition->on_array && array)
		return (struct progress){list_is_empty(&array->parts[STAGE_WAITING]),
					 array_is_over(array), array->has_failed, core->now.wall};
	if (condition->on_array || !job)
		return (struct progress){true, true, true, 0};
	return (struct progress){job->started || job->concluded, job->concluded,
				 job->concluded && job->state != YH__JOB_STATE__JOB_COMPLETED,
				 job->started ?: job->ended};
}

static bool goes_by_task(const struct condition *condition)
{
	return condition->kind == KIND(AFTER_CORRESPONDING) && condition->on_array &&
	       condition->job->part;
}

static enum standing judge(const struct condition *condition, struct progress progress)
{
	if (condition->kind == KIND(AFTER))
		return progress.has_started ? STANDING_MET : STANDING_OPEN;
	bool needs_success =
		condition->kind == KIND(AFTER_OK) || condition->kind == KIND(AFTER_CORRESPONDING);

	if (needs_success && progress.has_failed)
		return STANDING_FAILED;
	if (!progress.is_over)
		return STANDING_OPEN;
	return condition->kind == KIND(AFTER_NOT_OK) && !progress.has_failed ? STANDING_FAILED
									     : STANDING_MET;
}

static void review(const struct core *core, struct condition *condition)
{
	if (condition->kind == KIND(SINGLETON)) {
		review_singleton(core, condition);
		return;
	}
	struct progress progress = find_progress(core, condition);

	if (!goes_by_task(condition)) {
		enum standing standing = judge(condition, progress);

		if (standing == STANDING_MET && condition->delay)
			condition->met_from = progress.since + condition->delay * SECOND;
		if (standing != STANDING_OPEN)
			decide(condition, standing);
	} else if (progress.is_over) {
		/* A task with no counterpart has waited for the whole array. */
		rangeset_add_set(&condition->good, &condition->job->part->tasks);
		rangeset_subtract(&condition->good, &condition->bad);
		hang(condition, NULL);
	}
}

/* Returns whether the dependent has any of a concluded job's tasks. */
static bool note_tasks(struct condition *condition, const struct job *target)
{
	bool is_good = target->state == YH__JOB_STATE__JOB_COMPLETED;

	return goes_by_task(condition) && target->concluded && !target->superseded &&
	       rangeset_add_common(is_good ? &condition->good : &condition->bad,
				   &target->part->tasks, &condition->job->part->tasks);
}

static void note_concluded_tasks(struct condition *condition, const struct array *array)
{
	if (goes_by_task(condition))
		LIST_FOR_EACH(struct part, part, &array->parts[STAGE_DONE], item)
			note_tasks(condition, part->job);
}

void dependency_attach(struct core *core, struct job *job)
{
	if (!job->dependency)
		return;
	FOR_EACH_CONDITION(condition, job->dependency) {
		struct array *array = core_find_array(core, condition->target);
		struct job *target = core_find_job(core, condition->target);

		condition->job = job;
		if (condition->standing != STANDING_OPEN)
			continue;
		if (condition->on_array && array) {
			hang(condition, &array->dependents);
			note_concluded_tasks(condition, array);
		} else if (!condition->on_array && target) {
			hang(condition, &target->dependents);
		}
		review(core, condition);
	}
}

static void review_all(struct core *core, struct list *dependents, const struct job *target)
{
	LIST_FOR_EACH(struct condition, condition, dependents, item) {
		bool has_news = note_tasks(condition, target);

		review(core, condition);
		if (has_news || !condition->list) {
			/* It is stored no later than what has decided it. */
			journal_save(core, &condition->job->record, CHANGES_LAZY);
			job_reconsider(core, condition->job);
		}
	}
}

void dependents_review(struct core *core, struct job *target)
{
	if (target->concluded)
		namesakes_drop(core, target);
	review_all(core, &target->dependents, target);
	if (target->part)
		review_all(core, &target->part->array->dependents, target);
}

void dependents_move(struct job *from, struct job *to)
{
	LIST_FOR_EACH(struct condition, condition, &from->dependents, item)
		hang(condition, &to->dependents);
}

bool dependency_needs_solitude(const struct dependency *dependency)
{
	for (uint32_t i = 0; dependency && dependency->needs_all && i < dependency->count; i++)
		if (dependency->conditions[i].kind == KIND(SINGLETON))
			return true;
	return false;
}

enum standing dependency_standing(const struct job *job, int64_t now)
{
	struct dependency *dependency = job->dependency;
	enum standing decisive = dependency->needs_all ? STANDING_FAILED : STANDING_MET;
	enum standing whole = dependency->needs_all ? STANDING_MET : STANDING_FAILED;

	FOR_EACH_CONDITION(condition, dependency) {
		enum standing own = condition->met_from > now ? STANDING_OPEN : condition->standing;

		if (own == decisive)
			return own;
		if (own == STANDING_OPEN)
			whole = own;
	}
	return whole;
}

int64_t dependency_next_change(const struct job *job, int64_t now)
{
	int64_t next = NEVER;

	if (job->dependency)
		FOR_EACH_CONDITION(condition, job->dependency)
			if (condition->met_from > now)
				next = MIN(next, condition->met_from);
	return next;
}

bool dependency_find_decided(struct job *job, struct rangeset *tasks)
{
	FOR_EACH_CONDITION(condition, job->dependency) {
		if (condition->standing != STANDING_OPEN || !goes_by_task(condition))
			continue;
		const struct rangeset *own = &job->part->tasks;
		bool is_good = rangeset_add_common(tasks, &condition->good, own);

		if (!is_good && !rangeset_add_common(tasks, &condition->bad, own)) {
			/* What is left in these is of tasks that have been set apart. */
			rangeset_release(&condition->good);
			rangeset_release(&condition->bad);
			continue;
		}
		if (!rangeset_equals(tasks, own))
			return true;
		decide(condition, is_good ? STANDING_MET : STANDING_FAILED);
		rangeset_release(tasks);
	}
	return false;
}
