/* The event of a new step. */
#include "ctl/core/demand.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/het/step.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/step/step.h"

static int check_job(const struct job *job, struct error *error)
{
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		return FAIL(error, EBUSY, "Job is pending execution: job %u has no nodes yet",
			    job->id);
	if (state_has_ended(job->state))
		return FAIL(error, ESRCH, "Job/step already completing or completed: job %u %s",
			    job->id, job->why);
	if (job->step_count >= LIMIT_LIVE_STEPS ||
	    job->next_step >= YH__STEP_NUMBER__FIRST_BROADCAST)
		return FAIL(error, EAGAIN,
			    "Step limit reached for this job: it may have %d steps at a time",
			    LIMIT_LIVE_STEPS);
	return 0;
}

int core_create_step(struct core *core, const struct applicant *applicant,
		     const Yh__CreateStep *request, struct error *error)
{
	struct job *job = NULL;
	int result = job_lookup(core, request->job, &job, error);

	if (result >= 0)
		result = check_job(job, error);
	if (result >= 0)
		result = demand_check(request->demand, error);
	if (result < 0)
		return result;

	Yh__Demand demand = demand_tidy(request->demand);
	AUTO(step) step = step_create(job, &demand);

	step->group = request->group;
	result = het_step_compose(step, request->components, error)
			 ?: (step->components ? het_step_admit : step_admit)(core, step, error);
	if (result < 0)
		return result;
	step->id = job->next_step;
	step->record.key = core->journal.next_key++;
	step->uses_aes = request->has_aes;
	step_enrol(core, step);
	lease_open_for(core, &step->lease, applicant);
	step_submit(core, TAKE(step));
	return 0;
}
