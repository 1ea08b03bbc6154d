/*
 * PrologSlurmctld and EpilogSlurmctld (manual, §4.5). Which one a job is owed is stored with it, so
 * a controller that is restarted in the middle of one runs it again. Also the controller's
 * part in the nodes' own.
 */
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/support/text.h"

struct order *job_next_hook(struct core *core)
{
	while (core->hooks_due.count) {
		uint32_t id = core->hooks_due.ranges[0].first;
		const struct job *job = core_find_job(core, id);

		rangeset_subtract(
			&core->hooks_due,
			&(struct rangeset){.ranges = &(struct range){id, id + 1}, .count = 1});
		if (!job || !job->hook)
			continue;
		struct order *order = NEW(struct order);

		order->kind = job_is_preparing(job) ? ORDER_PROLOG : ORDER_EPILOG;
		order->job = id;
		return order;
	}
	return NULL;
}

static void grant(struct core *core, struct job *job)
{
	lease_notify(core, &job->lease);
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		lease_notify(core, &step->lease);
}

void core_hook_over(struct core *core, const struct order *order, const char *failure)
{
	struct job *job = core_find_job(core, order->job);
	bool is_prolog = order->kind == ORDER_PROLOG;

	if (failure && !is_prolog)
		journal_remark(core, "EpilogSlurmctld failed for job %u: %s", order->job, failure);
	if (!job || job->hook != (is_prolog ? YH__STORE__HOOK__PROLOG : YH__STORE__HOOK__EPILOG))
		return;
	job->hook = YH__STORE__HOOK__NO_HOOK;
	journal_save(core, &job->record, CHANGES_URGENT);
	if (is_prolog && failure) {
		AUTO_FREE char *why =
			xasprintf("could not start: PrologSlurmctld failed: %s", failure);

		job_end(core, job, YH__JOB_STATE__JOB_FAILED, YH__STORE__REASON__PROLOG_FAILURE,
			why);
	} else if (is_prolog) {
		grant(core, job);
	}
}

Yh__JobLabel job_label(const struct job *job)
{
	Yh__JobLabel label = YH__JOB_LABEL__INIT;

	label.name = job->request->demand->name;
	label.partition = job->request->partition;
	return label;
}

/*
 * The node's registration would have ended the job so, had the job's command not ended it first.
 * A job that was stopped keeps the reason for that.
 */
void job_blame_node(struct core *core, struct job *job, const struct node *node, const char *reason)
{
	if (job->state != YH__JOB_STATE__JOB_COMPLETED && job->state != YH__JOB_STATE__JOB_FAILED &&
	    job->state != YH__JOB_STATE__JOB_OUT_OF_MEMORY)
		return;
	AUTO_FREE char *why = xasprintf("lost node %s: %s", node->conf->name, reason);

	job->state = YH__JOB_STATE__JOB_NODE_FAIL;
	job->reason = YH__STORE__REASON__NODE_DOWN;
	job->wait_status = 0;
	text_replace(&job->why, why);
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u %s", job->id, why);
}
