/* The requests for a further tree on the nodes of what is running. They change nothing here. */
#include "ctl/daemon/grant.h"
#include "ctl/daemon/requests/handlers.h"

static int claim_step(const struct core *core, uint32_t job, uint32_t id, struct grant *grant,
		      struct error *error)
{
	const struct step *step = core_find_step(core, job, id);

	if (!step || step->state != YH__JOB_STATE__JOB_RUNNING)
		return FAIL(error, ESRCH, "Invalid job id specified: job %u has no running step %u",
			    job, id);
	grant->job = step->job;
	grant->claim = &step->claim;
	return 0;
}

static int claim_job(const struct core *core, uint32_t id, struct grant *grant, struct error *error)
{
	const struct job *job = core_find_job(core, id);

	if (!job)
		return FAIL(error, ENOENT, "Invalid job id specified");
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		return FAIL(error, EBUSY, "Job is pending execution: it has no nodes yet");
	if (job_is_preparing(job))
		return FAIL(error, EBUSY, "Job is pending execution: %s",
			    job_course(job)->awaits_nodes ? "its nodes are powering up"
							  : "PrologSlurmctld is running");
	if (state_has_ended(job->state))
		return FAIL(error, ESRCH, "Job/step already completing or completed: it %s",
			    job->why);
	grant->job = job;
	grant->claim = &job->claim;
	return 0;
}

int handle_attach(struct call *call, const Yh__Request *request, struct error *error)
{
	const Yh__Attach *attach = request->attach;
	struct grant grant = {
		.is_last = true, .purpose = YH__CREDENTIAL__PURPOSE__ATTACH, .step = attach->step};
	int result = claim_step(controller_core(call->client->controller), attach->job,
				attach->step, &grant, error);

	if (result == 0)
		grant_hold(call, &grant);
	return result;
}

int handle_broadcast(struct call *call, const Yh__Request *request, struct error *error)
{
	const Yh__Broadcast *broadcast = request->broadcast;
	const struct core *core = controller_core(call->client->controller);
	struct grant grant = {.is_last = true, .purpose = YH__CREDENTIAL__PURPOSE__BROADCAST};
	int result = broadcast->has_step
			     ? claim_step(core, broadcast->job, broadcast->step, &grant, error)
			     : claim_job(core, broadcast->job, &grant, error);

	if (result < 0)
		return result;
	seal_random(&grant.step, sizeof(grant.step));
	grant.step = YH__STEP_NUMBER__FIRST_BROADCAST + grant.step / 2;
	grant.uses_aes = broadcast->has_aes;
	for (uint32_t i = 0; i < grant.claim->count; i++)
		grant.uses_aes &= core->nodes[grant.claim->shares[i].node].has_aes;
	grant_hold(call, &grant);
	return 0;
}
