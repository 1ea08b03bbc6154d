/* The end of a script, which is the end of its job. Hearing of it twice is harmless. */
#include <sys/wait.h>

#include "ctl/core/batch/launch.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/manage/mishap.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

#define END(kind) YH__SCRIPT_END__KIND__##kind

struct verdict {
	Yh__JobState state;
	Yh__Store__Reason reason;
	struct error why;
};

static struct verdict judge(const Yh__ScriptEnd *end, bool out_of_memory)
{
	struct verdict verdict = {.state = YH__JOB_STATE__JOB_FAILED,
				  .reason = YH__STORE__REASON__NON_ZERO_EXIT_CODE};
	int status = (int)end->wait_status;

	if (out_of_memory) {
		verdict = (struct verdict){YH__JOB_STATE__JOB_OUT_OF_MEMORY,
					   YH__STORE__REASON__OUT_OF_MEMORY,
					   {"ran out of memory"}};
	} else if (end->kind == END(UNSUPERVISED)) {
		verdict.reason = YH__STORE__REASON__SYSTEM_FAILURE;
		error_set(&verdict.why, "lost its script: %s", end->why ?: "");
	} else if (end->kind != END(EXITED)) {
		verdict.reason = YH__STORE__REASON__JOB_LAUNCH_FAILURE;
		error_set(&verdict.why, "could not start: %s", end->why ?: "");
	} else if (WIFSIGNALED(status)) {
		error_set(&verdict.why, "was killed by signal %d", WTERMSIG(status));
	} else if (status) {
		error_set(&verdict.why, "failed with exit code %d", WEXITSTATUS(status));
	} else {
		verdict = (struct verdict){
			YH__JOB_STATE__JOB_COMPLETED, YH__STORE__REASON__NONE, {"has completed"}};
	}
	text_make_printable(verdict.why.text);
	return verdict;
}

/* The report may have waited for the controller. The node's clock counts only within reason. */
static void backdate(struct job *job, const Yh__ScriptEnd *end)
{
	job->ended = MAX(MIN(end->time, job->ended), job->started);
}

static void end_job(struct core *core, struct job *job, struct node *node,
		    const Yh__ReportScript *report)
{
	const Yh__ScriptEnd *end = report->end;
	struct verdict verdict = judge(end, report->out_of_memory);

	if (end->kind == END(PROLOG_FAILED))
		node_take_down(core, node, end->why ?: "Prolog failed", NULL);
	if (state_has_ended(job->state))
		return;
	if (end->kind == END(PROLOG_FAILED) || end->kind == END(NODE_FAILED)) {
		job_lose_node(core, job, node, end->why ?: "");
		return;
	}
	job->wait_status = end->wait_status;
	job_end(core, job, verdict.state, verdict.reason, verdict.why.text);
	backdate(job, end);
	job_blame_silence(core, job);
}

/* A controller that was away finds time limits past before it hears who has kept within them. */
static void amend(struct core *core, struct job *job, const Yh__ScriptEnd *end, bool out_of_memory)
{
	if (job->concluded || end->kind != END(EXITED))
		return;
	job->wait_status = end->wait_status;
	journal_save(core, &job->record, CHANGES_URGENT);
	if (job->state != YH__JOB_STATE__JOB_TIMEOUT || end->was_ended ||
	    end->time > job->started + job_course(job)->paused + job->time_limit * SECOND)
		return;
	struct verdict verdict = judge(end, out_of_memory);

	job->state = verdict.state;
	job->reason = verdict.reason;
	text_replace(&job->why, verdict.why.text);
	backdate(job, end);
	journal_remark(core, "job %u %s, within its time limit", job->id, job->why);
}

static void take_release(struct core *core, struct job *job, struct share *share,
			 const Yh__ReportScript *report)
{
	uint32_t node = share->node;
	const struct order release = {.job = job->id, .run = job->run, .nodes = &node, .count = 1};

	for (size_t i = 0; i < report->n_usages; i++) {
		if (!usage_is_whole(report->usages[i]))
			continue;
		usage_name_node(report->usages[i], report->node);
		core_count_usage(core, &release, 0, report->usages[i]);
	}
	job_leave_node(core, job, share);
}

int core_report_script(struct core *core, const Yh__ReportScript *report, struct error *error)
{
	struct job *job = core_find_run(core, report->job, report->run);
	int index = conf_find_node(core->conf, report->node);
	struct share *share = job && index >= 0 ? claim_find(&job->claim, index) : NULL;

	if (report->end->wait_status > UINT16_MAX)
		return FAIL(error, EINVAL, "%u is no wait status", report->end->wait_status);
	if (!share || !job->script || share->state == SHARE_FREE)
		return 0;
	if (state_has_ended(job->state))
		amend(core, job, report->end, report->out_of_memory);
	else
		end_job(core, job, &core->nodes[index], report);
	if (report->is_released)
		take_release(core, job, share, report);
	return 0;
}

void core_order_script_ended(struct core *core, const struct order *order, const Yh__ScriptEnd *end)
{
	struct job *job = core_find_run(core, order->job, order->run);

	if (job && job->script && state_has_ended(job->state))
		amend(core, job, end, false);
}

static bool lists_script(const Yh__Register *report, const struct job *job)
{
	for (size_t i = 0; i < report->n_steps; i++) {
		const Yh__StepId *id = report->steps[i];

		if (id->job == job->id && id->run == job->run &&
		    id->step == YH__STEP_NUMBER__BATCH_STEP)
			return true;
	}
	return false;
}

void scripts_check_node(struct core *core, const struct node *node, const Yh__Register *report)
{
	if (!report->is_first || !node->running.users)
		return;
	LIST_FOR_EACH(struct job, job, &core->running, item)
		if (job->launched && &core->nodes[job_first_share(job)->node] == node &&
		    !lists_script(report, job))
			job_lose_node(core, job, node,
				      "its spool has no record of the job's script");
}
