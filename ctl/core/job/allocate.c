/* The event of a new job. */
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/chosen_id.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/documents.h"
#include "ctl/core/batch/image.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/het/job.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "wire/message.h"

/* A job that is only being remembered makes way for a new one. */
static int make_room(struct core *core, uint32_t size, struct error *error)
{
	uint32_t most = core->conf->max_job_count;

	if (size > most)
		return FAIL(
			error, E2BIG,
			"Invalid job array specification: it has %u tasks, and MaxJobCount is %u",
			size, most);
	while (core->job_count + size > most) {
		struct job *oldest = LIST_FIRST_OF(&core->finished, struct job, item);

		if (!oldest)
			return FAIL(error, EAGAIN,
				    "The queue is full: MaxJobCount is %u. Try again later", most);
		job_purge(core, oldest);
	}
	return 0;
}

static int parse_array(const struct core *core, const Yh__Batch *batch, struct tasklist *list,
		       struct error *error)
{
	if (!batch || !batch->array)
		return 0;
	int result = tasklist_parse(batch->array, core->conf->max_array_size, list, error);

	if (result < 0)
		error_prefix(error, "Invalid job array specification%s",
			     result == -ERANGE ? " (see MaxArraySize)" : "");
	return result;
}

int job_check_deadline(const struct core *core, const struct job *job, struct error *error)
{
	if (job_latest_start(job) > MAX(core->now.wall, job_terms(job)->begin))
		return 0;
	return FAIL(error, EINVAL,
		    "Requested time limit is invalid: the job cannot end before its deadline");
}

int job_check_limits(const struct core *core, struct job *job, uint32_t count, struct error *error)
{
	struct breach breach = {0};

	for (uint32_t i = job->ticket_count; i--;) {
		job_adapt(core, job, job->tickets[i].queue);
		breach = limits_check(core, job, AT_SUBMISSION, count);
		if (!breach.outcome)
			return 0;
	}
	AUTO_FREE char *cause = breach_explain(&breach);

	return FAIL(error, EDQUOT,
		    "Job violates accounting/QOS policy (job submit limit, user's size and/or time "
		    "limits): %s",
		    cause);
}

int job_prepare(const struct core *core, const struct user *user, const Yh__Allocate *request,
		struct job **prepared, struct error *error)
{
	AUTO_FREE char *partitions = NULL;
	AUTO_MESSAGE Yh__Components *further = NULL;
	AUTO_MESSAGE Yh__Terms *terms = NULL;
	Yh__Allocate placed = *request;
	const struct reservation *reservation =
		reservation_find(core, request->terms ? request->terms->reservation : NULL);
	const char *asked = request->partition
				    ?: reservation ? reservation->facts->partition
						   : NULL;
	int result = job_check_request(request, error)
			     ?: job_choose_partitions(core, user, request, asked, &partitions,
						      &terms, error);

	placed.terms = terms;
	result = result ?: het_choose_partitions(core, user, &placed, &further, error);
	if (result < 0)
		return result;
	placed.partition = partitions;
	placed.further = further;
	AUTO(job) job = job_create(&placed, user->identity);

	result = job_admit(core, job, error) ?: reservation_check_job(core, job, error)
			     ?: job_check_deadline(core, job, error)
			     ?: job_check_limits(core, job, 1, error)
			     ?: chosen_id_check(core, job_terms(job), error);
	if (result == 0)
		*prepared = TAKE(job);
	return result;
}

/* Its submitter has only to hear that it is stored. */
static void take_batch(struct core *core, struct job *job, const struct applicant *applicant,
		       const Yh__Batch *batch)
{
	job->script = document_file(core, applicant->uid, field_bytes(batch->script));
	job->surroundings = document_file(core, applicant->uid, field_bytes(batch->surroundings));
	job->announced = true;
	journal_save(core, &job->record, CHANGES_URGENT);
	lease_open_submitted(core, &job->lease, applicant);
}

static void enter(struct core *core, struct job *job)
{
	job->record.key = core->journal.next_key++;
	job_enrol(core, job);
	job_recharge(core, job);
	job_prioritize(core, job);
	dependency_attach(core, job);
	job_report(core, job, JOB_SUBMITTED);
	job_reconsider(core, job);
}

int core_allocate(struct core *core, const struct applicant *applicant, const struct user *user,
		  const Yh__Allocate *request, struct error *error)
{
	const char *dependency = request->terms ? request->terms->dependency : NULL;
	AUTO_TASKLIST struct tasklist array = {0};
	AUTO(job) job = NULL;
	int result = job_prepare(core, user, request, &job, error)
			     ?: parse_array(core, request->batch, &array, error)
			     ?: job_check_limits(core, job, rangeset_size(&array.tasks), error)
			     ?: make_room(core, MAX(rangeset_size(&array.tasks), 1), error)
			     ?: dependency_parse(core, dependency, &job->dependency, error);

	if (result)
		return result;
	job->id = chosen_id_take(core, job_terms(job));
	job->submitted = core->now.wall;
	if (job_terms(job)->hold)
		job->hold = YH__STORE__HOLD__HELD_BY_USER;
	/* An array's tasks are namesakes of each other. */
	if (dependency_needs_solitude(job->dependency))
		array.throttle = 1;
	if (array.tasks.count)
		array_create(core, job, &array);
	/* For any other, the scheduling pass has it stored and its caller told. */
	if (request->batch)
		take_batch(core, job, applicant, request->batch);
	else
		lease_open_for(core, &job->lease, applicant);
	enter(core, TAKE(job));
	return 0;
}

int core_revive(struct core *core, const struct applicant *applicant, const struct user *user,
		uint32_t id, const Yh__Store__SavedJob *saved, struct error *error)
{
	AUTO(job) job = NULL;

	if (!job_id_was_used(core, id))
		return FAIL(error, ESRCH,
			    "Invalid job id specified: this cluster has had no job %u", id);
	int result =
		job_prepare(core, user, saved->request, &job, error) ?: make_room(core, 1, error);

	if (result)
		return result;
	job->id = id;
	job->run = saved->run;
	job->submitted = core->now.wall;
	struct job *last = core_find_job(core, id);

	if (last) {
		last->superseded = true;
		journal_save(core, &last->record, CHANGES_URGENT);
	}
	image_resume(job, saved->image, saved->next_step);
	take_batch(core, job, applicant, saved->request->batch);
	enter(core, TAKE(job));
	return 0;
}
