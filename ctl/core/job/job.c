/* Making, filing and forgetting jobs. */
#include "ctl/core/job/job.h"

#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

struct job *job_create(const Yh__Allocate *request, const Yh__Identity *identity)
{
	struct job *job = NEW(struct job);
	Yh__Demand demand = demand_tidy(request->demand);
	Yh__Allocate tidy = *request;

	tidy.base.n_unknown_fields = 0;
	tidy.demand = &demand;
	job->request = message_copy(&tidy);
	text_make_printable(job->request->demand->name);
	text_make_printable(job->request->submit_host);
	job->identity = message_copy(identity);
	job->claim.job = job->lease.job = job;
	job->alarm.kind = ALARM_JOB;
	return job;
}

void job_destroy(struct job *job)
{
	if (!job)
		return;
	claim_drop_shares(&job->claim);
	filter_release(&job->filter);
	tallies_release(&job->tallies);
	message_free(job->request);
	message_free(job->identity);
	free(job->claim.nodes);
	free(job->step_usage);
	free(job->why);
	free(job);
}

void job_enrol(struct core *core, struct job *job)
{
	index_add(&core->job_index, &job->entry, job->id);
	list_append(&core->jobs, &job->all_item);
}

static void leave_queue(struct queue *queue, struct job *job)
{
	struct job *next = LIST_ENTRY_OF(job->item.next, struct job, item);

	if (queue->cursor == job)
		queue->cursor = next;
	if (queue->unexamined == job)
		queue->unexamined = next;
}

static void join_queue(struct queue *queue, struct job *job)
{
	if (!queue->cursor)
		queue->cursor = job;
	if (!queue->unexamined)
		queue->unexamined = job;
}

void job_move(struct job *job, struct list *list)
{
	struct queue *queue = job->queue;

	if (queue && job->list == &queue->jobs)
		leave_queue(queue, job);
	if (job->list)
		list_remove(job->list, &job->item);
	job->list = list;
	if (list)
		list_append(list, &job->item);
	if (queue && list == &queue->jobs)
		join_queue(queue, job);
}

void job_owe_hook(struct core *core, struct job *job, Yh__Store__Hook hook)
{
	const struct conf_life *life = &core->conf->life;
	const char *program =
		hook == YH__STORE__HOOK__PROLOG ? life->controller_prolog : life->controller_epilog;

	job->hook = program ? hook : YH__STORE__HOOK__NO_HOOK;
	if (job->hook)
		rangeset_add(&core->hooks_due, job->id);
}

void job_purge(struct core *core, struct job *job)
{
	job_move(job, NULL);
	list_remove(&core->jobs, &job->all_item);
	index_remove(&core->job_index, &job->entry);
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
