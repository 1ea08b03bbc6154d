/* The request for a copy of a batch job's script. */
#include "ctl/core/batch/documents.h"
#include "ctl/daemon/batch/launcher.h"
#include "ctl/daemon/batch/papers.h"
#include "ctl/daemon/requests/handlers.h"

struct fetch {
	struct papers papers;
	struct call *call; /* NULL once its caller has hung up */
};

static void answer(struct call *call, struct bytes script)
{
	Yh__Reply reply = YH__REPLY__INIT;

	reply.body_case = YH__REPLY__BODY_SCRIPT;
	reply.script = (ProtobufCBinaryData){.len = script.size, .data = (uint8_t *)script.data};
	call_reply(call, &reply);
}

static void on_papers(struct papers *papers, const char *failure)
{
	AUTO_FREE struct fetch *fetch = CONTAINER_OF(papers, struct fetch, papers);

	if (fetch->call && failure)
		call_fail(fetch->call, -EIO, failure);
	else if (fetch->call)
		answer(fetch->call, papers_body(papers, PAPER_SCRIPT));
	papers_release(papers);
}

int handle_fetch_script(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct controller *controller = call->client->controller;
	const struct job *job = core_find_job(controller->core, request->fetch_script->job);

	if (!job)
		return FAIL(error, ESRCH, "Invalid job id specified");
	if (!job->script)
		return FAIL(error, EINVAL, "Job %u has no script: only batch jobs do", job->id);
	if (!job->script->record.stored || !job->surroundings->record.stored)
		return FAIL(error, EBUSY, "Job %u is still being saved. Try again", job->id);
	struct fetch *fetch = NEW(struct fetch);

	call_watch(call, &fetch->call);
	papers_fetch(&fetch->papers, launcher_shelf(controller->launcher), job, on_papers);
	return 0;
}
