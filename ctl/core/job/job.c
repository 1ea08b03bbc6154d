/* Making, filing and forgetting jobs. */
#include "ctl/core/job/job.h"

#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/documents.h"
#include "ctl/core/batch/namesakes.h"
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/annals.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/mail.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* What it keeps in another form is left out of its request. */
struct job *job_create(const Yh__Allocate *request, const Yh__Identity *identity)
{
	struct job *job = NEW(struct job);
	Yh__Demand demand = demand_tidy(request->demand);
	Yh__Allocate tidy = *request;
	Yh__Terms terms;
	Yh__Batch batch;

	tidy.base.n_unknown_fields = 0;
	tidy.demand = &demand;
	if (request->terms) {
		terms = *request->terms;
		terms.base.n_unknown_fields = 0;
		terms.dependency = NULL;
		tidy.terms = &terms;
	}
	if (request->batch) {
		batch = *request->batch;
		batch.base.n_unknown_fields = 0;
		batch.has_script = batch.has_surroundings = false;
		batch.array = NULL;
		tidy.batch = &batch;
	}
	job->request = message_copy(&tidy);
	text_make_printable(job->request->demand->name);
	text_make_printable(job->request->submit_host);
	job->identity = message_copy(identity);
	job->claim.job = job->lease.job = job;
	job->alarm.kind = ALARM_JOB;
	return job;
}

struct job *job_copy(struct core *core, const struct job *original)
{
	struct job *job = job_create(original->request, original->identity);

	job->script = document_share(original->script);
	job->surroundings = document_share(original->surroundings);
	job->queue = original->queue;
	job->time_limit = original->time_limit;
	job->priority = original->priority;
	job->announced = true;
	course_inherit(job, original);
	job->record.key = core->journal.next_key++;
	return job;
}

bool job_names_several_partitions(const struct job *job)
{
	return strchr(job->request->partition ?: "", ',');
}

/* Not one that its need points into, or that is still to get its partition's default memory. */
void job_share_demand(struct core *core, struct job *job)
{
	Yh__Allocate *request = job->request;

	if (!job->is_pooled || request->demand->gpu_type || job_names_several_partitions(job))
		return;
	request->demand = commons_exchange(&core->commons, request->demand);
	job->shares_demand = true;
}

void job_own_demand(struct job *job)
{
	Yh__Demand *shared = job->request->demand;

	if (!job->shares_demand)
		return;
	job->request->demand = message_copy(shared);
	job->shares_demand = false;
	commons_drop(shared);
}

/* Jobs come in crowds that have these in common, and they are two fifths of a job's memory. */
static void pool_parts(struct core *core, struct job *job)
{
	job->identity = commons_exchange(&core->commons, job->identity);
	job->request->terms = commons_exchange(&core->commons, job->request->terms);
	job->request->batch = commons_exchange(&core->commons, job->request->batch);
	job->is_pooled = true;
	job_share_demand(core, job);
}

static void drop_parts(struct job *job)
{
	if (!job->is_pooled)
		return;
	commons_drop(TAKE(job->identity));
	commons_drop(TAKE(job->request->terms));
	commons_drop(TAKE(job->request->batch));
	if (job->shares_demand)
		commons_drop(TAKE(job->request->demand));
	job->shares_demand = false;
}

void job_replace_request(struct core *core, struct job *job, Yh__Allocate *request)
{
	Yh__Identity *identity = message_copy(job->identity);

	drop_parts(job);
	message_free(job->request);
	job->request = request;
	job->identity = identity;
	pool_parts(core, job);
}

void job_set_terms(struct core *core, struct job *job, const Yh__Terms *terms)
{
	Yh__Terms *old = job->request->terms, *copy = message_copy(terms);

	job->request->terms = job->is_pooled ? commons_exchange(&core->commons, copy) : copy;
	(job->is_pooled ? commons_drop : message_free)(old);
}

void job_drop_components(struct job *job)
{
	while (job->components && job->components->count)
		job_destroy(job->components->each[--job->components->count]);
	free(TAKE(job->components));
}

void job_destroy(struct job *job)
{
	if (!job)
		return;
	job_drop_components(job);
	claim_drop_shares(&job->claim);
	filter_release(&job->filter);
	tallies_release(&job->tallies);
	dependency_destroy(job->dependency);
	free(job->tickets);
	free(job->partition);
	drop_parts(job);
	message_free(job->request);
	message_free(job->identity);
	message_free(job->course);
	free(job->claim.nodes);
	free(job->step_usage);
	free(job->why);
	free(job);
}

uint32_t job_take_id(struct core *core)
{
	while (core->next_job == 0 || index_find(&core->job_index, core->next_job) ||
	       core_find_array(core, core->next_job))
		core->next_job++;
	return core->next_job++;
}

void job_enrol(struct core *core, struct job *job)
{
	pool_parts(core, job);
	index_add(&core->job_index, &job->entry, job->id);
	list_append(&core->jobs, &job->all_item);
	namesakes_file(core, job);
	core->job_count += job_size(job);
}

void job_part_with_kin(struct core *core, struct job *job)
{
	namesakes_drop(core, job);
	array_leave(core, job);
	document_drop(core, TAKE(job->script));
	document_drop(core, TAKE(job->surroundings));
}

void job_report(struct core *core, const struct job *job, enum job_event event)
{
	mail_note_event(core, job, event);
	if (core->observer)
		core->observer(core->observer_owner, job, event);
}

void job_owe_hook(struct core *core, struct job *job, Yh__Store__Hook hook)
{
	const struct conf_life *life = &core->conf->life;
	const char *program =
		hook == YH__STORE__HOOK__PROLOG ? life->controller_prolog : life->controller_epilog;
	bool awaits_nodes = hook == YH__STORE__HOOK__PROLOG && job_course(job)->awaits_nodes;

	job->hook = program || awaits_nodes ? hook : YH__STORE__HOOK__NO_HOOK;
	job->hook_is_due = job->hook;
	if (job->hook)
		rangeset_add(&core->hooks_due, job->id);
}

void job_purge(struct core *core, struct job *job)
{
	job_report(core, job, JOB_FORGOTTEN);
	annals_note_unsaved(core, job);
	spending_secure(core, job);
	job_move(job, NULL);
	list_remove(&core->jobs, &job->all_item);
	index_remove(&core->job_index, &job->entry);
	core->job_count -= job_size(job);
	job_part_with_kin(core, job);
	agenda_set(&core->agenda, &job->alarm, NEVER);
	lease_close(core, &job->lease);
	tallies_delete(core, &job->tallies);
	journal_delete(core, &job->record, CHANGES_LAZY);
	job_destroy(job);
}

int job_lookup(const struct core *core, uint32_t id, struct job **job, struct error *error)
{
	*job = core_find_job(core, id);
	return *job ? 0 : FAIL(error, ENOENT, "Invalid job id specified");
}
