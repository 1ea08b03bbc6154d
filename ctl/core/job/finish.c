/* The events by which a caller ends a job or a step: Finish and Cancel. */
#include <sys/wait.h>

#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/step/step.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* What a request is to end: the job if `step` is NULL, or nothing if `job` is too. */
struct target {
	struct job *job;
	struct step *step;
};

static int find_target(const struct core *core, uint32_t job_id, bool has_step, uint32_t step_id,
		       struct target *target, struct error *error)
{
	struct job *job = NULL;
	int result = job_lookup(core, job_id, &job, error);

	*target = (struct target){0};
	if (result < 0 || state_has_ended(job->state))
		return result;
	if (has_step && step_id >= job->next_step)
		return FAIL(error, ENOENT, "Invalid job id specified: job %u has no step %u",
			    job_id, step_id);
	/* A job that came with a step is there for that step alone. */
	if (!has_step || (job->request->with_step && step_id == 0)) {
		target->job = job;
		return 0;
	}
	struct step *step = core_find_step(core, job_id, step_id);

	if (step && !state_has_ended(step->state))
		*target = (struct target){job, step};
	return 0;
}

static void end_target(struct core *core, const struct target *target, Yh__JobState state,
		       const char *why)
{
	Yh__Store__Reason reason = state == YH__JOB_STATE__JOB_FAILED
					   ? YH__STORE__REASON__NON_ZERO_EXIT_CODE
					   : YH__STORE__REASON__NONE;

	if (target->step)
		step_end(core, target->step, state, why);
	else
		job_end(core, target->job, state, reason, why);
}

static void cancel_target(struct core *core, const struct target *target, struct person by)
{
	AUTO_FREE char *why = xasprintf("was cancelled by %s", by.name);

	if (!target->step)
		MESSAGE_SET(course_edit(target->job), cancelled_by, by.uid);
	end_target(core, target, YH__JOB_STATE__JOB_CANCELLED, why);
}

static char *describe_status(int status)
{
	if (WIFSIGNALED(status))
		return xasprintf("was killed by signal %d", WTERMSIG(status));
	return status ? xasprintf("failed with exit code %d", WEXITSTATUS(status))
		      : xstrdup("has completed");
}

int core_finish(struct core *core, const Yh__Finish *request, struct person by, struct error *error)
{
	struct target target;

	if (request->wait_status > UINT16_MAX)
		return FAIL(error, EINVAL, "%u is no wait status", request->wait_status);
	int result =
		find_target(core, request->job, request->has_step, request->step, &target, error);

	if (!target.job)
		return result;
	Yh__JobState state = target.step ? target.step->state : target.job->state;

	/* Its tasks are gone, so the next step need not wait for the nodes to say so. */
	if (target.step)
		step_unreserve(target.step);
	*(target.step ? &target.step->wait_status : &target.job->wait_status) =
		request->wait_status;
	if (request->cancelled || state == YH__JOB_STATE__JOB_PENDING) {
		cancel_target(core, &target, by);
		return 0;
	}
	AUTO_FREE char *why = describe_status((int)request->wait_status);

	end_target(core, &target,
		   request->wait_status ? YH__JOB_STATE__JOB_FAILED : YH__JOB_STATE__JOB_COMPLETED,
		   why);
	target.job->misses_node |= request->lost_node;
	job_blame_silence(core, target.job);
	return 0;
}

int core_cancel(struct core *core, const Yh__Cancel *request, struct person by, struct error *error)
{
	struct target target;
	int result =
		find_target(core, request->job, request->has_step, request->step, &target, error);

	if (target.job)
		cancel_target(core, &target, by);
	return result;
}

/* Whatever its command has made of it. A job that was stopped keeps the reason for that. */
void core_order_ran_out(struct core *core, const struct order *order)
{
	struct job *job = core_find_run(core, order->job, order->run);

	if (!job ||
	    (job->state != YH__JOB_STATE__JOB_COMPLETED && job->state != YH__JOB_STATE__JOB_FAILED))
		return;
	job->state = YH__JOB_STATE__JOB_OUT_OF_MEMORY;
	job->reason = YH__STORE__REASON__OUT_OF_MEMORY;
	text_replace(&job->why, "ran out of memory");
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u %s", job->id, job->why);
}
