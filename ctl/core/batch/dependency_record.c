/* A dependency as it is stored. */
#include "base/set/tasklist.h"
#include "ctl/core/batch/dependency.h"

typedef Yh__Store__Dependency__Condition Condition;

static uint32_t *copy_words(const struct rangeset *set, size_t *count)
{
	const uint32_t *words = rangeset_words(set, count);

	return *count ? xmemdup(words, *count * sizeof(*words)) : NULL;
}

Yh__Store__Dependency *dependency_describe(const struct dependency *dependency)
{
	Yh__Store__Dependency *message = NEW(Yh__Store__Dependency);

	yh__store__dependency__init(message);
	message->needs_all = dependency->needs_all;
	message->has_failed = dependency->has_failed;
	message->n_conditions = dependency->count;
	message->conditions = xcalloc(dependency->count, sizeof(Condition *));
	for (uint32_t i = 0; i < dependency->count; i++) {
		const struct condition *condition = &dependency->conditions[i];
		Condition *stored = message->conditions[i] = NEW(Condition);

		yh__store__dependency__condition__init(stored);
		stored->kind = condition->kind;
		stored->standing = (Yh__Store__Dependency__Standing)condition->standing;
		stored->target = condition->target;
		stored->on_array = condition->on_array;
		stored->delay = condition->delay;
		stored->met_from = condition->met_from;
		stored->good_tasks = copy_words(&condition->good, &stored->n_good_tasks);
		stored->bad_tasks = copy_words(&condition->bad, &stored->n_bad_tasks);
	}
	return message;
}

struct dependency *dependency_restore(const Yh__Store__Dependency *stored)
{
	AUTO(dependency) dependency = dependency_create(stored->needs_all, stored->n_conditions);

	dependency->has_failed = stored->has_failed;
	for (uint32_t i = 0; i < dependency->count; i++) {
		const Condition *from = stored->conditions[i];
		struct condition *condition = &dependency->conditions[i];
		struct rangeset good, bad;

		if ((unsigned)from->kind > YH__STORE__DEPENDENCY__KIND__SINGLETON ||
		    (unsigned)from->standing > STANDING_FAILED ||
		    rangeset_view(&good, from->good_tasks, from->n_good_tasks, TASKLIST_BOUND) <
			    0 ||
		    rangeset_view(&bad, from->bad_tasks, from->n_bad_tasks, TASKLIST_BOUND) < 0)
			return NULL;
		condition->kind = from->kind;
		condition->standing = (enum standing)from->standing;
		condition->target = from->target;
		condition->on_array = from->on_array;
		condition->delay = from->delay;
		condition->met_from = from->met_from;
		rangeset_add_set(&condition->good, &good);
		rangeset_add_set(&condition->bad, &bad);
	}
	return TAKE(dependency);
}
