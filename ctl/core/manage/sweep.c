/*
 * Goes through the jobs of a request. An array is dealt with in one go, since between two slices
 * its pending tasks may start, and so get records of their own.
 */
#include "ctl/core/batch/split.h"
#include "ctl/core/choice/sieve.h"
#include "ctl/core/limits.h"
#include "ctl/core/manage/actions.h"
#include "wire/message.h"

/* A slice is a millisecond or two. Looking through an array's records is cheaper than acting. */
enum { JOBS_PER_SLICE = 512, LOOKS_PER_JOB = 32 };

struct sweep {
	const Yh__ManageJobs *request;
	struct sieve sieve; /* if that has a filter */
	uint32_t *ids;	    /* of jobs and arrays, if the request has no targets */
	size_t count, capacity, next;
	Yh__Managed *outcomes;
	size_t outcome_capacity;
};

/* What has come of a target's records so far. */
struct verdict {
	bool has_acted;
	int result;
	struct error error;
};

/* An array goes by one of its records, and counts as started if any task has. */
static bool stands_for_kin(const struct job *job, bool started)
{
	if (state_has_ended(job->state) && (!job->part || job->concluded))
		return false;
	if (!job->part)
		return (job->state != YH__JOB_STATE__JOB_PENDING) == started;
	const struct array *array = job->part->array;

	return (array->active > 0) == started &&
	       array->parts[started ? STAGE_ACTIVE : STAGE_WAITING].first == &job->part->item;
}

/*
 * Those that wait come first, and the youngest first, or they would start on what the others give
 * up: their nodes, their place in the queue, or a dependency on them.
 */
static void gather(const struct core *core, struct sweep *sweep)
{
	for (int started = 0; started < 2; started++) {
		for (struct list_item *item = core->jobs.last; item; item = item->previous) {
			const struct job *job = CONTAINER_OF(item, struct job, all_item);

			if (!stands_for_kin(job, started))
				continue;
			RESERVE(sweep->ids, sweep->capacity, sweep->count + 1);
			sweep->ids[sweep->count++] = job_seniority(job);
		}
	}
}

int sweep_create(const struct core *core, const Yh__ManageJobs *request, struct sweep **sweep,
		 struct error *error)
{
	if (!request->n_targets && !request->filter)
		return FAIL(error, EINVAL, "No job identification provided");
	if (request->n_targets > LIMIT_LISTED_IDS)
		return FAIL(error, E2BIG, "A request may name %d jobs", LIMIT_LISTED_IDS);
	AUTO(sweep) made = NEW(struct sweep);
	int result = action_check_request(request, error);

	if (result == 0 && request->filter)
		result = sieve_prepare(&made->sieve, core, request->filter, error);
	if (result < 0)
		return result;
	*sweep = TAKE(made);
	(*sweep)->request = request;
	(*sweep)->count = request->n_targets;
	(*sweep)->outcomes = message_copy(&(Yh__Managed)YH__MANAGED__INIT);
	if (!request->n_targets)
		gather(core, *sweep);
	return 0;
}

void sweep_destroy(struct sweep *sweep)
{
	if (!sweep)
		return;
	message_free(sweep->outcomes);
	sieve_release(&sweep->sieve);
	free(sweep->ids);
	free(sweep);
}

void sweep_report(struct sweep *sweep, const char *job, int result, const char *text)
{
	Yh__Managed__Outcome outcome = YH__MANAGED__OUTCOME__INIT;
	Yh__Managed *all = sweep->outcomes;

	if (all->n_outcomes == LIMIT_LISTED_IDS) {
		all->left_out += result < 0;
		return;
	}
	outcome.job = (char *)job;
	outcome.text = (char *)text;
	outcome.has_code = result < 0;
	outcome.code = -result;
	RESERVE(all->outcomes, sweep->outcome_capacity, all->n_outcomes + 1);
	all->outcomes[all->n_outcomes++] = message_copy(&outcome);
}

Yh__Managed *sweep_take_outcomes(struct sweep *sweep)
{
	Yh__Managed *outcomes = sweep->outcomes;

	sweep->outcomes = message_copy(&(Yh__Managed)YH__MANAGED__INIT);
	sweep->outcome_capacity = 0;
	return outcomes;
}

static char *format_target(const Yh__ManageJobs__Target *target, const struct rangeset *tasks)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_FREE char *list = rangeset_format(tasks);

	buffer_printf(&text, "%u", target->name->id);
	if (tasks->count)
		buffer_printf(&text, rangeset_size(tasks) == 1 ? "_%s" : "_[%s]", list);
	if (target->has_step && target->step == YH__STEP_NUMBER__BATCH_STEP)
		buffer_append_text(&text, ".batch");
	else if (target->has_step)
		buffer_printf(&text, ".%u", target->step);
	return buffer_take_text(&text);
}

static void rehearse(struct sweep *sweep, const struct deed *deed)
{
	AUTO_FREE char *text = xasprintf("name=%s partition=%s", deed->job->request->demand->name,
					 job_partition(deed->job));

	if (job_phase(deed->job) != WHEN_ENDED)
		sweep_report(sweep, deed->name, 0, text);
}

/* Nothing is set apart from its array until it is known that the caller may act on it. */
static int act(struct sweep *sweep, struct deed *deed, const struct rangeset *named,
	       struct error *error)
{
	const Yh__ManageJobs *request = sweep->request;
	AUTO_RANGESET struct rangeset tasks = {0};
	const struct part *part = deed->job->part;
	int result = action_check_rights(deed, error) ?: action_check_state(deed, error);

	if (result < 0)
		return result;
	if (part && part->array->id == deed->target->name->id)
		rangeset_add_common(&tasks, &part->tasks, named->count ? named : &part->tasks);
	AUTO_FREE char *name = format_target(deed->target, &tasks);

	deed->name = name;
	if (request->is_rehearsal) {
		rehearse(sweep, deed);
		return 0;
	}
	if (named->count && job_phase(deed->job) == WHEN_PENDING)
		deed->job = array_set_apart(deed->core, deed->job, &tasks);
	else if (named->count && action_revives(request) && !rangeset_equals(&tasks, &part->tasks))
		return FAIL(error, EINVAL,
			    "Tasks that were cancelled together can only be requeued together");
	result = action_perform(deed, error);
	if (result == 0 && request->reports_done)
		sweep_report(sweep, name, 0, NULL);
	return result;
}

/* That some of an array's tasks are in the wrong state matters only if all are. */
static void weigh(struct verdict *verdict, int result, const struct error *error)
{
	verdict->has_acted |= result == 0;
	if (result < 0 && (!verdict->result || verdict->result == -EBUSY)) {
		verdict->result = result;
		verdict->error = *error;
	}
}

static bool is_worth_telling(const Yh__ManageJobs *request, const struct verdict *verdict)
{
	bool is_named = request->n_targets;

	if (verdict->result == -EBUSY)
		return is_named && !verdict->has_acted;
	if (verdict->result == -ENOENT && !is_named)
		return false;
	return verdict->result < 0;
}

static bool is_chosen(const struct sweep *sweep, const struct deed *deed)
{
	const Yh__JobFilter *filter = deed->request->filter;

	if (!deed->request->n_targets &&
	    (job_phase(deed->job) == WHEN_ENDED ||
	     (!filter->n_users && action_check_rights(deed, NULL) == -EACCES)))
		return false;
	return !filter ||
	       sieve_admits(&sweep->sieve, deed->job, job_shown_state(deed->core, deed->job));
}

/* Returns the cost. */
static uint32_t visit(struct sweep *sweep, struct deed *deed)
{
	const Yh__JobName *name = deed->target->name;
	const struct array *array = core_find_array(deed->core, name->id);
	uint32_t cost = 1 + (array ? array->size / LOOKS_PER_JOB : 0);
	AUTO_RANGESET struct rangeset ids = {0};
	struct rangeset named = {0};
	struct verdict verdict = {0};
	struct error error;

	verdict.result = jobs_find_named(deed->core, name, &ids, &verdict.error);
	if (rangeset_view(&named, name->tasks, name->n_tasks, TASKLIST_BOUND) < 0)
		named = (struct rangeset){0};
	RANGESET_FOR_EACH(id, &ids) {
		deed->job = core_find_job(deed->core, id);
		if (!is_chosen(sweep, deed))
			continue;
		sweep->outcomes->matched++;
		weigh(&verdict, act(sweep, deed, &named, &error), &error);
	}
	if (is_worth_telling(sweep->request, &verdict)) {
		AUTO_FREE char *text = format_target(deed->target, &named);

		sweep_report(sweep, text, verdict.result, verdict.error.text);
	}
	return cost + rangeset_size(&ids) / 2;
}

bool sweep_advance(struct core *core, struct sweep *sweep, const struct manager *manager)
{
	const Yh__ManageJobs *request = sweep->request;
	Yh__ManageJobs__Target found = YH__MANAGE_JOBS__TARGET__INIT;
	Yh__JobName name = YH__JOB_NAME__INIT;
	struct deed deed = {.core = core, .manager = manager, .request = request};

	found.name = &name;
	for (uint32_t spent = 0; spent < JOBS_PER_SLICE && sweep->next < sweep->count;) {
		size_t place = sweep->next++;

		name.id = sweep->ids ? sweep->ids[place] : 0;
		deed.target = sweep->ids ? &found : request->targets[place];
		spent += visit(sweep, &deed);
	}
	return sweep->next < sweep->count;
}
