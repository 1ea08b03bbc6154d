/*
 * Leases and their notices. A lease may have several holders for a moment, since a request that
 * was sent again can overtake the connection that it replaces. A notice is worked out when it is
 * taken, so it always agrees with the changes that were taken just before it.
 */
#include "ctl/core/effects/lease.h"

#include <string.h>

#include "ctl/core/effects/journal.h"

/* For a caller whose connection broke to make another. */
#define GRACE SECOND

/* Callers choose their tokens; the salt keeps them from choosing ones that collide. */
static uint64_t key_of(const struct core *core, uint32_t uid, const uint8_t *token)
{
	uint64_t halves[2];

	_Static_assert(sizeof(halves) == RPC_TOKEN_SIZE, "a token is two words");
	memcpy(halves, token, sizeof(halves));
	return index_mix(index_mix(halves[0] ^ core->lease_salt) ^ halves[1]) ^ uid;
}

static struct lease *find(const struct core *core, const struct applicant *applicant, bool of_step)
{
	uint64_t key = key_of(core, applicant->uid, applicant->token);

	for (struct index_entry *entry = index_find(&core->lease_index, key); entry;
	     entry = index_find_next(entry)) {
		struct lease *lease = CONTAINER_OF(entry, struct lease, entry);

		if (lease->uid == applicant->uid && (lease->step != NULL) == of_step &&
		    memcmp(lease->token, applicant->token, RPC_TOKEN_SIZE) == 0)
			return lease;
	}
	return NULL;
}

static Yh__JobState state_of(const struct lease *lease)
{
	return lease->step ? lease->step->state : lease->job->state;
}

static const char *why_of(const struct lease *lease)
{
	return lease->step ? lease->step->why : lease->job->why;
}

static void await_holder(struct core *core, struct lease *lease, int64_t patience)
{
	if (!lease->waived && !state_has_ended(state_of(lease)))
		agenda_set(&core->agenda, &lease->lapse, core->now.steady + patience);
}

static void attach(struct core *core, struct lease *lease, struct holder *holder)
{
	holder->lease = lease;
	lease->unanswered = 0;
	list_append(&lease->holders, &holder->item);
	agenda_set(&core->agenda, &lease->lapse, NEVER);
}

static void detach(struct holder *holder)
{
	list_remove(&holder->lease->holders, &holder->item);
	holder->lease = NULL;
}

static void tell(struct core *core, struct holder *holder)
{
	if (!holder->has_news)
		list_append(&core->news, &holder->news_item);
	holder->has_news = true;
}

static void tell_end(struct core *core, struct holder *holder, Yh__JobState state, const char *why)
{
	holder->end_state = state;
	holder->end_why = xstrdup(why);
	tell(core, holder);
}

/* How a job's end reads to the caller of one of its steps. The caller frees *why. */
static Yh__JobState end_for_steps(const struct job *job, char **why)
{
	if (job->state == YH__JOB_STATE__JOB_CANCELLED ||
	    job->state == YH__JOB_STATE__JOB_NODE_FAIL ||
	    job->state == YH__JOB_STATE__JOB_REQUEUED) {
		*why = xstrdup(job->why);
		return job->state;
	}
	*why = xasprintf("ended with its job, which %s", job->why);
	return job->state == YH__JOB_STATE__JOB_TIMEOUT ? job->state : YH__JOB_STATE__JOB_CANCELLED;
}

/* A detached job keeps its lease until somebody is there to learn that it has started. */
static void waive_if_detached(struct core *core, struct lease *lease)
{
	struct job *job = lease->job;

	if (lease->step || lease->waived || !job->request->detached ||
	    job->state != YH__JOB_STATE__JOB_RUNNING || job_is_preparing(job) ||
	    list_is_empty(&lease->holders))
		return;
	lease->waived = true;
	journal_save(core, &job->record, CHANGES_URGENT);
}

void lease_open(struct core *core, struct lease *lease, uint32_t uid, const uint8_t *token,
		int64_t patience)
{
	lease->open = true;
	lease->uid = uid;
	lease->lapse.kind = ALARM_LEASE;
	memcpy(lease->token, token, RPC_TOKEN_SIZE);
	index_add(&core->lease_index, &lease->entry, key_of(core, uid, token));
	await_holder(core, lease, MAX(patience, GRACE));
}

void lease_open_for(struct core *core, struct lease *lease, const struct applicant *applicant)
{
	lease_open(core, lease, applicant->uid, applicant->token, GRACE);
	attach(core, lease, applicant->holder);
}

static void tell_submitted(struct core *core, struct holder *holder, const struct job *job)
{
	holder->submitted = job->id;
	tell(core, holder);
}

void lease_open_submitted(struct core *core, struct lease *lease, const struct applicant *applicant)
{
	lease->waived = true;
	lease_open(core, lease, applicant->uid, applicant->token, 0);
	tell_submitted(core, applicant->holder, lease->job);
}

void lease_close(struct core *core, struct lease *lease)
{
	if (!lease->open)
		return;
	agenda_set(&core->agenda, &lease->lapse, NEVER);
	index_remove(&core->lease_index, &lease->entry);
	lease->open = false;
}

void lease_notify(struct core *core, struct lease *lease)
{
	waive_if_detached(core, lease);
	LIST_FOR_EACH(struct holder, holder, &lease->holders, item)
		tell(core, holder);
}

void lease_end(struct core *core, struct lease *lease, Yh__JobState state, const char *why)
{
	agenda_set(&core->agenda, &lease->lapse, NEVER);
	LIST_FOR_EACH(struct holder, holder, &lease->holders, item) {
		detach(holder);
		tell_end(core, holder, state, why);
	}
}

void lease_end_with_job(struct core *core, struct lease *lease)
{
	AUTO_FREE char *why = NULL;
	Yh__JobState state = end_for_steps(lease->job, &why);

	lease_end(core, lease, state, why);
}

/* Answers a request whose job or step has been forgotten, as well as can be. */
static void tell_forgotten(struct core *core, struct holder *holder, const struct job *job)
{
	if (job && state_has_ended(job->state)) {
		AUTO_FREE char *why = NULL;
		Yh__JobState state = end_for_steps(job, &why);

		tell_end(core, holder, state, why);
	} else {
		tell_end(core, holder, YH__JOB_STATE__JOB_CANCELLED,
			 "ended while the controller was out of reach");
	}
}

bool core_reattach(struct core *core, const struct applicant *applicant, const Yh__Request *request)
{
	bool of_step = request->body_case == YH__REQUEST__BODY_CREATE_STEP;
	struct lease *lease = find(core, applicant, of_step);
	struct holder *holder = applicant->holder;

	if (!lease) {
		if (request->resumed)
			tell_forgotten(core, holder,
				       of_step ? core_find_job(core, request->create_step->job)
					       : NULL);
		return request->resumed;
	}
	if (!of_step && lease->job->script) {
		tell_submitted(core, holder, lease->job);
		return true;
	}
	if (state_has_ended(state_of(lease))) {
		tell_end(core, holder, state_of(lease), why_of(lease));
		return true;
	}
	attach(core, lease, holder);
	waive_if_detached(core, lease);
	if (lease->job->announced)
		tell(core, holder);
	return true;
}

void core_drop_holder(struct core *core, struct holder *holder)
{
	struct lease *lease = holder->lease;

	if (holder->has_news)
		list_remove(&core->news, &holder->news_item);
	if (lease) {
		detach(holder);
		if (list_is_empty(&lease->holders))
			await_holder(core, lease, GRACE);
	}
	free(holder->end_why);
	*holder = (struct holder){0};
}

static void describe_standing(const struct core *core, const struct lease *lease,
			      struct notice *notice)
{
	notice->state = state_of(lease);
	bool waits = notice->state == YH__JOB_STATE__JOB_PENDING || job_is_preparing(lease->job);

	notice->kind = waits ? NOTICE_QUEUED : NOTICE_GRANTED;
	notice->is_last = lease->waived;
	notice->why = why_of(lease);
	notice->job = lease->job;
	notice->step = lease->step;
	if (!lease->step && lease->job->request->with_step)
		notice->step = core_find_step(core, lease->job->id, 0);
}

bool core_next_notice(struct core *core, struct notice *notice)
{
	struct holder *holder = LIST_FIRST_OF(&core->news, struct holder, news_item);

	if (!holder)
		return false;
	list_remove(&core->news, &holder->news_item);
	holder->has_news = false;
	*notice = (struct notice){
		.holder = holder,
		.kind = holder->submitted ? NOTICE_SUBMITTED : NOTICE_ENDED,
		.submitted = holder->submitted,
		.is_last = true,
		.state = holder->end_state,
		.why = holder->end_why,
	};
	if (holder->lease)
		describe_standing(core, holder->lease, notice);
	return true;
}
