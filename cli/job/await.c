/* Asks for the outcomes of jobs, and after a lost connection for those that are still missing. */
#include "cli/job/await.h"

#include "base/log.h"
#include "base/set/rangeset.h"
#include "cli/table/text.h"

struct vigil {
	struct rangeset concluded;
	bool is_patient;
	uint32_t code;
};

static void report(const Yh__JobOutcome *outcome)
{
	AUTO_BUFFER struct buffer line = {0};

	buffer_printf(&line, "job %u", outcome->id);
	if (outcome->has_task)
		buffer_printf(&line, "_%u", outcome->task);
	buffer_append_text(&line, " ");
	text_append_printable(&line, outcome->why, SIZE_MAX);
	if (outcome->code)
		log_info("%s", buffer_text(&line));
	else
		log_verbose("%s", buffer_text(&line));
}

static void on_reply(void *owner, const Yh__Reply *reply)
{
	struct vigil *vigil = owner;

	vigil->is_patient = true;
	if (reply->body_case != YH__REPLY__BODY_OUTCOME)
		return;
	rangeset_add(&vigil->concluded, reply->outcome->id);
	vigil->code = MAX(vigil->code, MIN(reply->outcome->code, UINT8_MAX));
	report(reply->outcome);
}

static int keep_vigil(struct contact *contact, const struct job_names *names, bool is_patient,
		      struct error *error)
{
	AUTO_FREE Yh__JobName **open = xcalloc(names->count, sizeof(*open));
	struct vigil vigil = {.is_patient = is_patient};
	Yh__AwaitJobs await = YH__AWAIT_JOBS__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	int result;

	await.jobs = open;
	request.body_case = YH__REQUEST__BODY_AWAIT_JOBS;
	request.await_jobs = &await;
	do {
		await.n_jobs = 0;
		for (size_t i = 0; i < names->count; i++)
			if (!rangeset_contains(&vigil.concluded, names->items[i]->id))
				open[await.n_jobs++] = names->items[i];
		result = rpc_client_call(contact->client, &request, on_reply, &vigil, error);
	} while (vigil.is_patient && (result == -ECONNREFUSED || result == -ETIMEDOUT));
	rangeset_release(&vigil.concluded);
	return result < 0 ? result : (int)vigil.code;
}

int await_jobs(struct contact *contact, struct job_names *names, struct error *error)
{
	job_names_merge(names);
	return keep_vigil(contact, names, false, error);
}

int await_submitted(struct contact *contact, uint32_t id, struct error *error)
{
	AUTO_JOB_NAMES struct job_names names = {0};

	job_names_add_id(&names, id);
	return keep_vigil(contact, &names, true, error);
}
