/* Collects and merges the names of jobs. */
#include "cli/job/names.h"

#include <string.h>

#include "base/set/tasklist.h"
#include "cli/job/id.h"
#include "wire/message.h"

void job_names_release(struct job_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		message_free(names->items[i]);
	free(names->items);
	*names = (struct job_names){0};
}

void job_names_add(struct job_names *names, Yh__JobName *name)
{
	RESERVE(names->items, names->capacity, names->count + 1);
	names->items[names->count++] = name;
	names->given++;
}

void job_names_add_id(struct job_names *names, uint32_t id)
{
	Yh__JobName name = YH__JOB_NAME__INIT;

	name.id = id;
	job_names_add(names, message_copy(&name));
}

size_t job_names_measure(const char *list)
{
	size_t length = strcspn(list, ",[");

	if (list[length] == '[')
		length += strcspn(list + length, "]");
	return length + strcspn(list + length, ",");
}

int job_names_parse(void *names, const char *list, struct error *error)
{
	if (!list[strspn(list, ",")])
		return FAIL(error, EINVAL, "the list is empty");
	while (*(list += strspn(list, ","))) {
		AUTO_FREE char *word = xstrndup(list, job_names_measure(list));
		Yh__JobName *name = NULL;
		int result = job_name_parse(word, &name, error);

		if (result < 0)
			return result;
		job_names_add(names, name);
		list += strlen(word);
	}
	return 0;
}

static int by_id(const void *first, const void *second)
{
	const Yh__JobName *a = *(Yh__JobName *const *)first, *b = *(Yh__JobName *const *)second;

	return (a->id > b->id) - (a->id < b->id);
}

void job_name_widen(Yh__JobName *name, const Yh__JobName *other)
{
	AUTO_RANGESET struct rangeset tasks = {0};
	struct rangeset view;

	if (name->n_tasks && other->n_tasks) {
		rangeset_view(&view, name->tasks, name->n_tasks, TASKLIST_BOUND);
		rangeset_add_set(&tasks, &view);
		rangeset_view(&view, other->tasks, other->n_tasks, TASKLIST_BOUND);
		rangeset_add_set(&tasks, &view);
	}
	const uint32_t *words = rangeset_words(&tasks, &name->n_tasks);

	free(name->tasks);
	name->tasks = name->n_tasks ? xmemdup(words, name->n_tasks * sizeof(*words)) : NULL;
}

void job_names_merge(struct job_names *names)
{
	Yh__JobName **items = names->items;
	size_t last = 0;

	if (!names->count)
		return;
	qsort(items, names->count, sizeof(*items), by_id);
	for (size_t i = 1; i < names->count; i++) {
		if (items[i]->id == items[last]->id) {
			job_name_widen(items[last], items[i]);
			message_free(items[i]);
		} else {
			items[++last] = items[i];
		}
	}
	names->count = last + 1;
}
