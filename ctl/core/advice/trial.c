/* A stand-in for a job, which can be changed and tried without the scheduler's knowledge. */
#include "ctl/core/advice/private.h"
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/het/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"

void trial_rank(const struct core *core, struct job *trial, uint32_t seniority)
{
	for (uint32_t i = 0; i < trial->ticket_count; i++) {
		struct rank *rank = &trial->tickets[i].rank;

		*rank = job_rank(core, trial, trial->tickets[i].queue);
		rank->seniority = seniority;
		rank->place = trial->id == seniority ? UINT32_MAX : trial->id;
	}
}

struct job *trial_create(const struct core *core, const struct job *job,
			 const Yh__Allocate *request)
{
	AUTO(job) trial = job_create(request, job->identity);

	trial->id = job->id;
	trial->eligible = job->eligible;
	trial->guard = job->guard;
	if (job_admit(core, trial, NULL) < 0)
		return NULL;
	trial_rank(core, trial, job_seniority(job));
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

void prospect_release(struct prospect *prospect)
{
	timetable_destroy(prospect->table);
}

struct timetable *prospect_find(const struct core *core, struct prospect *prospect,
				const struct ticket *ticket)
{
	if (prospect->queue != ticket->queue) {
		prospect_release(prospect);
		*prospect = (struct prospect){ticket->queue, backfill_plan_ahead_of(core, ticket)};
	}
	return prospect->table;
}

static bool would_be_backfilled(const struct core *core, struct job *trial,
				struct prospect *prospect)
{
	for (const struct ticket *ticket = trial->tickets;
	     ticket < trial->tickets + trial->ticket_count; ticket++) {
		AUTO_SELECTION struct selection selection = {0};

		job_adapt(core, trial, ticket->queue);
		if (!queue_is_scheduled(ticket->queue) || ticket->excess ||
		    limits_check(core, trial, AT_SCHEDULING, 0).outcome ||
		    !(trial->components || job_fit(core, trial, OUTLOOK_NOW, &selection)))
			continue;
		if (prospect_find(core, prospect, ticket) &&
		    timetable_admits(core, prospect->table, ticket))
			return true;
	}
	return false;
}

static bool would_be_next(const struct core *core, struct job *trial)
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

bool trial_would_start(const struct core *core, struct job *trial, struct prospect *prospect)
{
	if (core_backfills(core) && job_sharing(trial) < 2)
		return would_be_backfilled(core, trial, prospect);
	return would_be_next(core, trial);
}
