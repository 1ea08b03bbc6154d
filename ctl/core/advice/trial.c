/* A stand-in for a job, which can be changed and tried without the scheduler's knowledge. */
#include "ctl/core/advice/private.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/het/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/queue.h"

void trial_rank(struct job *trial, uint32_t id, uint32_t seniority)
{
	trial->id = id;
	for (uint32_t i = 0; i < trial->ticket_count; i++) {
		trial->tickets[i].priority = job_priority(trial);
		trial->tickets[i].seniority = seniority;
	}
}

struct job *trial_create(const struct core *core, const struct job *job,
			 const Yh__Allocate *request)
{
	AUTO(job) trial = job_create(request, job->identity);

	trial->id = job->id;
	if (job_admit(core, trial, NULL) < 0)
		return NULL;
	trial_rank(trial, job->id, job_seniority(job));
	return TAKE(trial);
}

const struct ticket *trial_find_rival(const struct ticket *ticket)
{
	const struct ticket *head = ticket->queue->head;

	return head && head->job->id != ticket->job->id && ticket_precedes(head, ticket) ? head
											 : NULL;
}

static bool is_in_turn(const struct core *core, const struct ticket *ticket)
{
	struct license_want want;

	return queue_is_scheduled(ticket->queue) && !ticket->excess && !trial_find_rival(ticket) &&
	       !ticket_lacks_license(core, ticket, &want);
}

bool trial_would_start(const struct core *core, struct job *trial)
{
	AUTO_PARTING struct parting parting = {0};
	uint32_t in_turn = 0;

	for (uint32_t i = 0; i < trial->ticket_count; i++) {
		AUTO_SELECTION struct selection selection = {0};
		const struct ticket *ticket = &trial->tickets[i];

		if (!is_in_turn(core, ticket))
			continue;
		in_turn++;
		job_adapt(core, trial, ticket->queue);
		if (limits_check(core, trial, AT_SCHEDULING, 0).outcome)
			return false;
		if (!trial->components && ticket_fits_now(core, ticket, &selection))
			return true;
	}
	return trial->components && in_turn == trial->ticket_count &&
	       het_fit(core, trial, OUTLOOK_NOW, &parting);
}
