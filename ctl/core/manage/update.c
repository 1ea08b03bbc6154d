/* Updating a job or a step: a draft is held to what a submission is, and only then takes effect. */
#include <string.h>

#include "base/text/duration.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/namesakes.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/fields.h"
#include "ctl/core/manage/surrender.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* An administrator moves another user's job with root's access to partitions. */
static int choose_partitions(struct draft *draft, struct error *error)
{
	const struct deed *deed = draft->deed;
	const struct user sent = {.identity = deed->job->identity, .is_sent_by_root = true};
	bool is_own = deed->manager->uid == deed->job->identity->uid;
	AUTO_FREE char *open = NULL;
	int result = job_choose_partitions(deed->core, is_own ? deed->manager->user : &sent,
					   draft->request, draft->request->partition, &open, NULL,
					   error);

	if (result == 0)
		text_replace(&draft->request->partition, open);
	return result;
}

static int settle_terms(struct draft *draft, struct error *error)
{
	Yh__Allocate *request = draft->request;
	AUTO_FREE char *first = xstrndup(request->partition, strcspn(request->partition, ","));
	Yh__Terms *settled = NULL;
	int result = policy_settle_terms(draft->deed->core, draft->deed->job->identity->user, first,
					 request->terms, &settled, error);

	if (result)
		return result;
	message_free(request->terms);
	request->terms = settled;
	return 0;
}

/* It must not count against itself. */
static int check_limits(const struct deed *deed, struct job *trial, struct error *error)
{
	job_discharge(deed->core, deed->job);
	int result = job_check_limits(deed->core, trial, job_size(deed->job), error);

	job_recharge(deed->core, deed->job);
	return result;
}

static int check_admission(struct draft *draft, struct error *error)
{
	const struct deed *deed = draft->deed;
	int result = draft->is_moved ? choose_partitions(draft, error) : 0;

	if (result < 0 || !draft->needs_admission || (result = settle_terms(draft, error)) < 0)
		return result;
	AUTO(job) trial = job_create(draft->request, deed->job->identity);

	result = licenses_check(deed->core, job_terms(trial)->licenses, error)
			 ?: job_admit(deed->core, trial, error)
			 ?: reservation_check_job(deed->core, trial, error)
			 ?: job_check_deadline(deed->core, trial, error)
			 ?: check_limits(deed, trial, error);
	for (uint32_t i = 0; result == 0 && i < trial->ticket_count; i++)
		result = job_check_terms(trial->tickets[i].queue->partition, job_terms(trial),
					 error);
	return result;
}

static int replace_dependency(struct core *core, struct job *job, const char *text,
			      struct error *error)
{
	AUTO(dependency) other = NULL;
	int result = text_check_length(text, LIMIT_TEXT, "The dependency", error)
			     ?: dependency_parse(core, text, &other, error);

	if (result < 0)
		return result;
	struct dependency *old = job->dependency;

	job->dependency = other;
	dependency_attach(core, job);
	if (dependency_is_circular(core, job)) {
		job->dependency = old;
		return FAIL(error, ELOOP, "Circular job dependency: job %u would wait for itself",
			    job->id);
	}
	other = old;
	return 0;
}

static int prepare_pending(struct draft *draft, struct error *error)
{
	const struct deed *deed = draft->deed;
	int result = check_admission(draft, error);

	if (result == 0 && draft->dependency)
		result = replace_dependency(deed->core, deed->job, draft->dependency, error);
	if (result == 0 &&
	    (draft->dependency || draft->request->terms->begin != job_terms(deed->job)->begin))
		deed->job->eligible = 0;
	return result;
}

/* A job that has started gets only what is free. */
static int replace_licenses(struct core *core, struct job *job, char *text, struct error *error)
{
	Yh__Terms terms = *job_terms(job);
	struct license_want want;
	int result = licenses_check(core, text, error);

	if (result < 0)
		return result;
	terms.licenses = text;
	licenses_give_back(core, job);
	if (licenses_lacking(core, job, text, NULL, NULL, &want))
		result = FAIL(
			error, EBUSY,
			"Licenses currently unavailable: %u of %s %s asked for, and other jobs "
			"leave %u",
			want.count, core->licenses.items[want.license].name,
			was_or_were(want.count), licenses_free(core, job, want.license));
	else
		job_set_terms(core, job, &terms);
	licenses_take(core, job);
	core->freed = true;
	return result;
}

static int prepare_started(struct draft *draft, struct error *error)
{
	struct core *core = draft->deed->core;
	struct job *job = draft->deed->job;
	char *licenses = draft->request->terms->licenses;
	AUTO(bitmap) spare = bitmap_create(core->conf->node_count);
	int result = draft->is_resized ? shrink_find_spare(draft, spare, error) : 0;

	if (result == 0 &&
	    !text_equals(draft->request->terms->reservation, job_terms(job)->reservation))
		result = reservation_check_started(core, job, draft->request->terms, error);
	if (result == 0 && !text_equals(licenses, job_terms(job)->licenses))
		result = replace_licenses(core, job, licenses, error);
	if (result < 0 || !draft->is_resized)
		return result;
	shrink_forget_size(draft);
	if (bitmap_count(spare))
		job_surrender(core, job, spare, "has given up some of its nodes");
	return 0;
}

static void set_throttle(struct core *core, struct array *array, uint32_t throttle)
{
	if (array->throttle == throttle)
		return;
	array->throttle = throttle;
	array_save(core, array);
	LIST_FOR_EACH(struct part, part, &array->parts[STAGE_WAITING], item)
		job_reconsider(core, part->job);
}

static void adopt(struct draft *draft)
{
	struct core *core = draft->deed->core;
	struct job *job = draft->deed->job;
	bool is_renamed = !text_equals(job->request->demand->name, draft->request->demand->name);
	bool changes_reservation =
		job_phase(job) & WHEN_STARTED &&
		!text_equals(job_terms(job)->reservation, draft->request->terms->reservation);

	if (changes_reservation)
		licenses_give_back(core, job);
	namesakes_drop(core, job);
	job_replace_request(core, job, TAKE(draft->request));
	namesakes_file(core, job);
	if (changes_reservation) {
		licenses_take(core, job);
		reservation_bind(core, job);
	}
	if (job_phase(job) & WHEN_STARTED)
		job_prioritize(core, job);
	if (is_renamed) /* a singleton may have waited for it */
		dependents_review(core, job);
	hold_set(core, job, draft->hold);
	if (job->part)
		set_throttle(core, job->part->array, draft->throttle);
	if (job_phase(job) & WHEN_STARTED)
		job_set_time_limit(core, job, draft->time_limit);
	else if (job_phase(job) == WHEN_PENDING)
		job_readmit(core, job);
}

/* `demand` is room for one that has the time limit in force. */
static Yh__Allocate with_time_limit(const Yh__Allocate *request, uint32_t limit, Yh__Demand *demand)
{
	Yh__Allocate shown = *request;

	*demand = *request->demand;
	MESSAGE_SET(demand, time_limit, limit);
	shown.demand = demand;
	return shown;
}

/* What the site's filter sets is held to the same rules as what the user has. */
static int vet(struct draft *draft, Yh__ManageJobs **amendments, struct error *error)
{
	const struct deed *deed = draft->deed;
	const struct manager *manager = deed->manager;
	Yh__Demand demands[2];
	Yh__Allocate before =
		with_time_limit(deed->job->request, deed->job->time_limit, &demands[0]);
	Yh__Allocate wanted = with_time_limit(draft->request, draft->time_limit, &demands[1]);
	int result = manager->vet(manager->owner, deed->job, &before, &wanted, amendments, error);
	struct deed amended = *deed;

	if (result < 0)
		return result;
	amended.request = *amendments;
	draft->deed = &amended;
	result = fields_check_state(&amended, error) ?: fields_apply(draft, error);
	draft->deed = deed;
	return result;
}

static int change_job(struct draft *draft, struct error *error)
{
	unsigned phase = job_phase(draft->deed->job);
	AUTO_MESSAGE Yh__ManageJobs *amendments = NULL; /* the draft may borrow from them */
	int result = fields_apply(draft, error)
			     ?: (draft->deed->manager->vet ? vet(draft, &amendments, error) : 0)
			     ?: job_check_request(draft->request, error);

	if (result == 0 && phase != WHEN_ENDED)
		result = (phase == WHEN_PENDING ? prepare_pending : prepare_started)(draft, error);
	if (result == 0)
		adopt(draft);
	return result;
}

static int change_step(struct draft *draft, struct error *error)
{
	const struct deed *deed = draft->deed;
	struct step *step = core_find_step(deed->core, deed->job->id, deed->target->step);

	if (!step || step->state != YH__JOB_STATE__JOB_RUNNING)
		return FAIL(error, ENOENT, "Invalid job id specified: no such step is running");
	draft->time_limit = demand_time_limit(step->demand, DURATION_UNLIMITED);
	int result = fields_apply(draft, error);

	if (result < 0)
		return result;
	MESSAGE_SET(step->demand, time_limit, draft->time_limit);
	journal_save(deed->core, &step->record, CHANGES_URGENT);
	step_plan_clock(deed->core, step);
	return 0;
}

int update_job(const struct deed *deed, struct error *error)
{
	struct job *job = deed->job;
	Yh__Allocate request = *job->request;

	request.terms = (Yh__Terms *)job_terms(job);
	struct draft draft = {
		.deed = deed,
		.request = message_copy(&request),
		.hold = job->hold,
		.time_limit = job->time_limit,
		.throttle = job->part ? job->part->array->throttle : 0,
	};
	int result = (deed->target->has_step ? change_step : change_job)(&draft, error);

	message_free(draft.request);
	if (result < 0)
		return result;
	course_note_request(job, deed->manager->token);
	journal_save(deed->core, &job->record, CHANGES_URGENT);
	journal_remark(deed->core, "job %u was updated by uid %u", job->id, deed->manager->uid);
	return 0;
}
