/* The controller's running steps, as commands fetch and choose among them. */
#pragma once

#include "cli/contact.h"
#include "cli/view/job_filter.h"

/* Steps, and jobs that stand for all of their steps. Zeroed, it admits every step. */
struct step_choice {
	struct step_name *names;
	size_t count, capacity;
};

void step_choice_release(struct step_choice *choice);
#define AUTO_STEP_CHOICE __attribute__((cleanup(step_choice_release)))

/* "7", "7.0" or "7_3.0". */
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

/*
 * Fetches the chosen steps of the jobs that match. The filter's `names` are those of steps, and if
 * it has no `jobs` it is given the chosen ones.
 */
int step_view_fetch(struct step_view *view, struct contact *contact, struct job_filter *filter,
		    const struct step_choice *choice, struct error *error);
