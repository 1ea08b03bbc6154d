/*
 * PrologSlurmctld and EpilogSlurmctld (manual, §4.5). Which one a job is owed is stored with it, so
 * a controller that is restarted in the middle of one runs it again. Also the controller's
 * part in the nodes' own.
 */
#include "ctl/core/batch/launch.h"
#include "ctl/core/batch/requeue.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/mishap.h"
#include "ctl/core/support/text.h"

static struct job *find_due(const struct core *core, uint32_t id)
{
	FOR_EACH_RUN(entry, core, id) {
		struct job *job = CONTAINER_OF(entry, struct job, entry);

		if (job->hook_is_due && !(job_is_preparing(job) && job_course(job)->awaits_nodes))
			return job;
	}
	return NULL;
}

struct order *job_next_hook(struct core *core)
{
	while (core->hooks_due.count) {
		uint32_t id = core->hooks_due.ranges[0].first;
		struct job *job = find_due(core, id);

		if (!job) {
			rangeset_remove(&core->hooks_due, id);
			continue;
		}
		struct order *order = NEW(struct order);

		job->hook_is_due = false;
		order->kind = job_is_preparing(job) ? ORDER_PROLOG : ORDER_EPILOG;
		order->job = job->id;
		order->run = job->run;
		return order;
	}
	return NULL;
}

static void grant(struct core *core, struct job *job)
{
	script_plan(core, job);
	lease_notify(core, &job->lease);
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		lease_notify(core, &step->lease);
}

void core_hook_over(struct core *core, const struct order *order, const char *failure)
{
	struct job *job = core_find_run(core, order->job, order->run);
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

		job_fail_prolog(core, job, why);
	} else if (is_prolog) {
		grant(core, job);
		job_report(core, job, JOB_PREPARED);
	}
}

Yh__JobLabel job_label(const struct job *job)
{
	Yh__JobLabel label = YH__JOB_LABEL__INIT;

	label.name = job->request->demand->name;
	label.partition = job_partition(job);
	label.plugin_variables = job_terms(job)->plugin_variables;
	label.n_plugin_variables = job_terms(job)->n_plugin_variables;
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
	bool runs_again = job_may_be_requeued(core, job) && !job->superseded && !job->concluded;

	job->state = runs_again ? YH__JOB_STATE__JOB_REQUEUED : YH__JOB_STATE__JOB_NODE_FAIL;
	job->reason = YH__STORE__REASON__NODE_DOWN;
	job->wait_status = 0;
	text_replace(&job->why, why);
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u %s", job->id, why);
	if (runs_again)
		job_requeue(core, job, why);
}

void job_blame_silence(struct core *core, struct job *job)
{
	if (!job->misses_node || job->concluded || job_terms(job)->no_kill)
		return;
	for (uint32_t i = 0; i < job->claim.count && job->state == YH__JOB_STATE__JOB_FAILED; i++) {
		const struct share *share = &job->claim.shares[i];

		if (share->state != SHARE_FREE && core->nodes[share->node].silent)
			job_blame_node(core, job, &core->nodes[share->node], "Not responding");
	}
}
