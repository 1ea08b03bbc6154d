/* The controller's running steps, as commands fetch and choose among them. */
#pragma once

#include "cli/job/id.h"
#include "cli/view/jobs.h"

/* Steps, and jobs that stand for all of their steps. Zeroed, it admits every step. */
struct step_choice {
	struct job_id *ids;
	size_t count, capacity;
};

void step_choice_release(struct step_choice *choice);
#define AUTO_STEP_CHOICE __attribute__((cleanup(step_choice_release)))

/* "7" or "7.0". */
int step_choice_add(struct step_choice *choice, const char *text, struct error *error);

struct step_row {
	const Yh__StepList__Step *step;
	int64_t now; /* by the controller's clock */
};

/* Zeroed, it is empty. */
struct step_view {
	struct step_row *rows;
	size_t count, capacity;
	struct replies replies;
};

void step_view_release(struct step_view *view);
#define AUTO_STEP_VIEW __attribute__((cleanup(step_view_release)))

/* Fetches the chosen steps of these jobs, or if there are none of any job. */
int step_view_fetch(struct step_view *view, struct contact *contact, const struct rangeset *jobs,
		    const struct step_choice *choice, struct error *error);
/* As job_view_filter. The filter's names are those of steps. */
int step_view_filter(struct step_view *view, const struct job_filter *filter, struct error *error);
void step_view_drop_hidden(struct step_view *view);
