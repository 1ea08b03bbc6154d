/* The request for what a job waits for. */
#include "ctl/core/advice/advice.h"
#include "ctl/core/batch/split.h"
#include "ctl/core/choice/named.h"
#include "ctl/core/policy/policy.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

static const struct job *choose(const struct core *core, const struct rangeset *ids)
{
	RANGESET_FOR_EACH(id, ids) {
		const struct job *job = core_find_job(core, id);

		if (job->state == YH__JOB_STATE__JOB_PENDING)
			return job;
	}
	return core_find_job(core, ids->ranges->first);
}

int handle_explain(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct controller *controller = call->client->controller;
	AUTO_RANGESET struct rangeset ids = {0};
	Yh__Reply reply = YH__REPLY__INIT;
	int result =
		named_check(&request->explain->job, 1, error)
			?: jobs_find_named(controller->core, request->explain->job, &ids, error);

	if (!ids.count)
		return result;
	const struct job *job = choose(controller->core, &ids);

	if (!policy_shows_job(controller->core, access_job_viewer(call->client), job))
		return FAIL(error, ENOENT, "Invalid job id specified");
	const struct user *owner =
		accounts_find(controller->accounts, job->identity->uid, job->identity->gid);
	AUTO_MESSAGE Yh__Advice *advice =
		job_advise(controller->core, job, owner, access_job_viewer(call->client));

	reply.body_case = YH__REPLY__BODY_ADVICE;
	reply.advice = advice;
	call_reply(call, &reply);
	return 0;
}
