/* Fetching steps, and choosing among them by name. */
#include "cli/view/steps.h"

#include <string.h>

#include "base/set/rangeset.h"
#include "base/set/tasklist.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "wire/message.h"

struct step_name {
	Yh__JobName *job;
	bool has_step;
	uint64_t step;
};

void step_choice_release(struct step_choice *choice)
{
	for (size_t i = 0; i < choice->count; i++)
		message_free(choice->names[i].job);
	free(choice->names);
}

int step_choice_add(struct step_choice *choice, const char *text, struct error *error)
{
	const char *dot = strchrnul(text, '.');
	AUTO_FREE char *job = xstrndup(text, dot - text);
	struct step_name name = {.has_step = *dot};

	if ((*dot && number_parse(dot + 1, 0, UINT32_MAX - 1, &name.step, NULL) < 0) ||
	    job_name_parse(job, &name.job, NULL) < 0)
		return FAIL(error, EINVAL, "Invalid job id: %s", text);
	RESERVE(choice->names, choice->capacity, choice->count + 1);
	choice->names[choice->count++] = name;
	return 0;
}

static bool covers_job(const Yh__JobName *name, const Yh__StepList__Step *step)
{
	bool is_its_array = step->has_array && step->array == name->id;
	struct rangeset tasks;

	if (!name->n_tasks)
		return is_its_array || step->job == name->id;
	rangeset_view(&tasks, name->tasks, name->n_tasks, TASKLIST_BOUND);
	return is_its_array && rangeset_contains(&tasks, step->task);
}

static bool is_chosen(const struct step_choice *choice, const Yh__StepList__Step *step)
{
	for (size_t i = 0; i < choice->count; i++) {
		const struct step_name *name = &choice->names[i];

		if ((!name->has_step || name->step == step->id) && covers_job(name->job, step))
			return true;
	}
	return choice->count == 0;
}

void step_view_release(struct step_view *view)
{
	free(view->rows);
	replies_release(&view->replies);
}

static void add_rows(struct step_view *view, const Yh__StepList *list,
		     const struct step_choice *choice)
{
	RESERVE(view->rows, view->capacity, view->count + list->n_steps);
	for (size_t i = 0; i < list->n_steps; i++)
		if (is_chosen(choice, list->steps[i]))
			view->rows[view->count++] = (struct step_row){list->steps[i], list->now};
}

int step_view_fetch(struct step_view *view, struct contact *contact, struct job_filter *filter,
		    const struct step_choice *choice, struct error *error)
{
	if (!filter->jobs.count)
		for (size_t i = 0; i < choice->count; i++)
			job_names_add(&filter->jobs, message_copy(choice->names[i].job));

	Yh__JobFilter message = job_filter_message(filter);
	Yh__ListSteps list = YH__LIST_STEPS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	list.filter = &message;
	request.body_case = YH__REQUEST__BODY_LIST_STEPS;
	request.list_steps = &list;

	int result = contact_fetch(contact, &request, YH__REPLY__BODY_STEPS, &view->replies, error);

	for (size_t i = 0; result == 0 && i < view->replies.count; i++)
		add_rows(view, view->replies.items[i]->steps, choice);
	return result;
}
