/* Fetching and filtering steps. */
#include "cli/view/steps.h"

#include <string.h>

void step_choice_release(struct step_choice *choice)
{
	free(choice->ids);
}

int step_choice_add(struct step_choice *choice, const char *text, struct error *error)
{
	struct job_id id;
	int result = job_id_parse_with_step(text, &id, error);

	if (result < 0)
		return result;
	RESERVE(choice->ids, choice->capacity, choice->count + 1);
	choice->ids[choice->count++] = id;
	return 0;
}

static bool is_chosen(const struct step_choice *choice, const Yh__StepList__Step *step)
{
	for (size_t i = 0; i < choice->count; i++) {
		const struct job_id *id = &choice->ids[i];

		if (id->job == step->job && (!id->has_step || id->step == step->id))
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

int step_view_fetch(struct step_view *view, struct contact *contact, const struct rangeset *jobs,
		    const struct step_choice *choice, struct error *error)
{
	AUTO_FREE uint32_t *wanted = xcalloc(rangeset_size(jobs) ?: choice->count, sizeof(*wanted));
	Yh__ListSteps list = YH__LIST_STEPS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	RANGESET_FOR_EACH(id, jobs)
		wanted[list.n_jobs++] = id;
	for (size_t i = 0; !jobs->count && i < choice->count; i++)
		wanted[list.n_jobs++] = choice->ids[i].job;
	list.jobs = wanted;
	request.body_case = YH__REQUEST__BODY_LIST_STEPS;
	request.list_steps = &list;

	int result = contact_fetch(contact, &request, YH__REPLY__BODY_STEPS, &view->replies, error);

	for (size_t i = 0; result == 0 && i < view->replies.count; i++)
		add_rows(view, view->replies.items[i]->steps, choice);
	return result;
}

static bool user_exists(const struct step_view *view, const char *user)
{
	for (size_t i = 0; i < view->count; i++)
		if (strcmp(view->rows[i].step->user, user) == 0)
			return true;
	return job_filter_knows_user(user);
}

int step_view_filter(struct step_view *view, const struct job_filter *filter, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < filter->users.count; i++)
		if (!user_exists(view, filter->users.items[i]))
			return FAIL(error, EINVAL, "Invalid user: %s", filter->users.items[i]);
	for (size_t i = 0; i < view->count; i++) {
		const Yh__StepList__Step *step = view->rows[i].step;

		if (job_filter_admits_running(filter) &&
		    job_filter_admits(filter, step->user, step->uid, step->partition, step->name))
			view->rows[kept++] = view->rows[i];
	}
	view->count = kept;
	return 0;
}

void step_view_drop_hidden(struct step_view *view)
{
	size_t kept = 0;

	for (size_t i = 0; i < view->count; i++)
		if (!view->rows[i].step->hidden)
			view->rows[kept++] = view->rows[i];
	view->count = kept;
}
