/* Starts the checkpoints that nobody asks for: at intervals, and of the victims of preemption. */
#include "ctl/core/preempt/preempt.h"
#include "ctl/daemon/checkpoint/private.h"

/* One that is due while another of the same job is under way is left out. */
static bool follow_interval(struct checkpoints *checkpoints, const struct job *job,
			    const struct step *step, int64_t now)
{
	int64_t interval =
		(step ? step->demand : job->request->demand)->checkpoint_interval * SECOND;
	int64_t started = step ? step->started : job->started;
	Yh__Checkpoint request = YH__CHECKPOINT__INIT;

	request.job = job->id;
	request.has_step = step != NULL;
	request.step = step ? step->id : 0;
	if (interval &&
	    (now - started) / interval > MAX(checkpoints->ticked - started, 0) / interval)
		checkpoints_take(checkpoints, &request, NULL, NULL);
	return interval;
}

static void save_victim(struct checkpoints *checkpoints, struct job *job)
{
	Yh__Checkpoint request = YH__CHECKPOINT__INIT;

	request.job = job->id;
	if (!checkpoints_are_taking(checkpoints, job->id) &&
	    checkpoints_take(checkpoints, &request, NULL, NULL) < 0)
		preempt_evict(controller_core(checkpoints->controller), job);
}

/* Each second, for as long as anything that runs wants checkpoints. */
static void on_tick(void *owner)
{
	struct checkpoints *checkpoints = owner;
	struct core *core = checkpoints->controller->core;
	int64_t now = clock_wall();
	bool goes_on = false;

	LIST_FOR_EACH(struct job, job, &core->running, item) {
		goes_on |= follow_interval(checkpoints, job, NULL, now) ||
			   preempt_awaits_checkpoint(core, job);
		LIST_FOR_EACH(struct step, step, &job->started_steps, item)
			goes_on |= follow_interval(checkpoints, job, step, now);
		if (preempt_awaits_checkpoint(core, job))
			save_victim(checkpoints, job);
	}
	checkpoints->ticked = now;
	if (goes_on)
		loop_timer_start(checkpoints->controller->loop, &checkpoints->tick, SECOND, on_tick,
				 checkpoints);
}

void checkpoints_review(struct checkpoints *checkpoints)
{
	struct controller *controller = checkpoints->controller;

	if (controller->core->wants_checkpoints && !loop_timer_is_active(&checkpoints->tick)) {
		checkpoints->ticked = clock_wall();
		loop_timer_start(controller->loop, &checkpoints->tick, 0, on_tick, checkpoints);
	}
	controller->core->wants_checkpoints = false;
}
