/* A step's life. Steps share their job's CPUs, except that exclusive ones take turns at them. */
#pragma once

#include "ctl/core/core.h"
#include "ctl/sched/fit/selection.h"
#include "ctl/sched/fit/stock.h"

/* step.c */

/* Copies `demand`. The step is pending, and nothing knows of it yet. */
struct step *step_create(struct job *job, const Yh__Demand *demand);
void step_destroy(struct step *step);
DEFINE_AUTO(step)
/* Hands it to its job, once it has its id, key and state. */
void step_enrol(struct core *core, struct step *step);
/* Takes it from its job and from the store, and destroys it. */
void step_forget(struct core *core, struct step *step, enum urgency urgency);

/* loan.c */

/* Whether it gets only the CPUs that its tasks need, and not all of its job's. */
bool step_is_narrow(const struct step *step);
/* Notes what one of its shares has, so that other steps shun it, or if it reserves cannot have it.
 */
void step_borrow(const struct step *step, const struct share *share);
/* These undo that: the first ends its reservation, and the second ends the shunning. */
void step_give_back(const struct step *step, const struct share *share);
void step_leave_idle(const struct step *step, const struct share *share);

/* fit.c */

/* How the step whose claim this is finds one of its job's nodes now. */
struct stock step_stock(const struct core *core, const struct claim *claim, uint32_t node);
/* Works out what a step needs, and refuses it if its job could never provide that. */
int step_admit(const struct core *core, struct step *step, struct error *error);
/*
 * Whether it fits now, or with `alone` if there were no other steps. Either way the caller releases
 * `selection`, which starts out zeroed.
 */
bool step_fit(const struct core *core, const struct step *step, bool alone,
	      struct selection *selection);

/* start.c */

/* Starts an enrolled step, or if it is exclusive has it wait its turn. */
void step_submit(struct core *core, struct step *step);
/* Starts those of a job's waiting steps whose turn has come. */
void step_serve_queue(struct core *core, struct job *job);
/* Makes and starts step 0 on the whole of a job's allocation. */
void step_start_with_job(struct core *core, struct job *job);
/* Counts the claim of a step that has started against its job, and sets its time limit. */
void step_occupy(struct core *core, struct step *step);

/* end.c */

void step_end(struct core *core, struct step *step, Yh__JobState state, const char *why);
/* For a step that has run and ended: asks its nodes to release it. */
void step_vacate(struct core *core, struct step *step);
/* Lets other exclusive steps have its CPUs, memory and generic resources. */
void step_unreserve(struct step *step);
/* A node has confirmed that nothing of the step is left on it. */
void step_leave_node(struct core *core, struct step *step, struct share *share);

/* What the job's steps use of the node of one step's share. */
static inline struct usage *step_usage_at(const struct step *step, const struct share *share)
{
	const struct claim *claim = &step->job->claim;

	return &step->job->step_usage[claim_find(claim, share->node) - claim->shares];
}
