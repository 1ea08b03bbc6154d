/*
 * A script's end is its job's, so the node revokes the job at once. If it then has nothing of the
 * job left, the report stands in for the release. Reports that follow closely share a connection.
 */
#include "node/daemon/batch/reports.h"

#include "base/log.h"
#include "node/daemon/batch/scripts.h"
#include "node/daemon/life/jobs.h"

#define LINGER (5 * SECOND)
#define RETRY_PAUSE SECOND
enum {
	MOST_UNDER_WAY = 128, /* the controller allows a connection twice as many */
	MOST_USAGES = 256,    /* a job with more steps gets a release, which is paced */
};

struct usages {
	Yh__Usage *each[MOST_USAGES];
	size_t count; /* which may be more than it holds */
};

static Yh__LedgerEntry job_of(const struct script *script)
{
	Yh__LedgerEntry job = script->step;

	job.has_step = false;
	return job;
}

static void on_idle(void *owner)
{
	struct node *node = owner;

	if (!node->reports.under_way)
		rpc_client_destroy(TAKE(node->reports.client));
}

static void on_retry(void *owner)
{
	reports_review(owner);
}

/* Any credential that the controller signed before it knew must expire before the revocation. */
static void settle(struct node *node, struct script *script)
{
	Yh__LedgerEntry job = job_of(script);

	if (loop_now(node->loop) - script->reported_at > node->settings.credential_lifetime / 2)
		steps_revoke(node, &job);
	scripts_settle(node, script);
	meter_hear_controller(node->meter);
}

static void on_answer(void *owner, const Yh__Reply *reply)
{
	struct script *script = owner;
	struct node *node = script->node;
	struct reports *reports = &node->reports;
	bool was_full = reports->under_way-- == MOST_UNDER_WAY;

	if (!reports->under_way)
		loop_timer_start(node->loop, &reports->idle, LINGER, on_idle, node);
	if (reply->body_case != YH__REPLY__BODY_FAILURE) {
		reports->is_failing = false;
		settle(node, script);
		if (was_full)
			reports_review(node);
		return;
	}
	if (!reports->is_failing)
		log_error("cannot report the end of job %u, and will keep trying: %s",
			  script->step.job, reply->failure->text);
	reports->is_failing = true;
	script->reported_at = 0;
	if (!loop_timer_is_active(&reports->retry))
		loop_timer_start(node->loop, &reports->retry,
				 reply->failure->code == ETIMEDOUT ? 0 : RETRY_PAUSE, on_retry,
				 node);
}

static void keep_usage(void *owner, const Yh__Usage *usage)
{
	struct usages *usages = owner;

	if (usages->count++ < MOST_USAGES)
		usages->each[usages->count - 1] = message_copy(usage);
}

static void ask(struct node *node, Yh__ReportScript *report, struct script *script)
{
	struct reports *reports = &node->reports;
	Yh__Request request = YH__REQUEST__INIT;

	if (!reports->client) {
		struct rpc_target target = settings_target(&node->settings);

		reports->client = rpc_client_create(node->loop, &target);
	}
	request.body_case = YH__REQUEST__BODY_REPORT_SCRIPT;
	request.report_script = report;
	reports->under_way++;
	script->reported_at = loop_now(node->loop);
	rpc_client_ask(reports->client, &request, on_answer, script);
}

static void report(struct node *node, struct script *script)
{
	Yh__LedgerEntry job = job_of(script);
	Yh__ReportScript message = YH__REPORT_SCRIPT__INIT;
	bool is_clear = steps_are_clear(node, &job) && jobs_end_without_hook(node, &job);
	struct usages usages = {0};

	message.node = node->settings.name;
	message.job = job.job;
	message.run = job.run;
	message.end = script->end;
	MESSAGE_SET(&message, out_of_memory, enclosure_ran_out(&job));
	steps_revoke(node, &job);
	if (is_clear)
		meter_show_final(node->meter, &job, keep_usage, &usages);
	MESSAGE_SET(&message, is_released, is_clear && usages.count <= MOST_USAGES);
	message.usages = usages.each;
	message.n_usages = message.is_released ? usages.count : 0;
	ask(node, &message, script);
	for (size_t i = 0; i < MIN(usages.count, MOST_USAGES); i++)
		message_free(usages.each[i]);
}

void reports_review(struct node *node)
{
	if (!node->book || loop_timer_is_active(&node->reports.retry))
		return;
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item) {
		if (!script->end || script->reported_at)
			continue;
		/* A controller that has started afresh may have another job of that id. */
		if (script->step.issuer != gate_issuer(&node->gate))
			scripts_settle(node, script);
		else if (node->reports.under_way < MOST_UNDER_WAY)
			report(node, script);
	}
}

void reports_abandon(struct node *node)
{
	rpc_client_destroy(TAKE(node->reports.client));
	node->reports.under_way = 0;
	LIST_FOR_EACH(struct script, script, &node->scripts.all, item)
		script->reported_at = 0;
	loop_timer_stop(node->loop, &node->reports.idle);
	loop_timer_stop(node->loop, &node->reports.retry);
}
