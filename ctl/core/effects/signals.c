/* The orders that are for a job's processes: signals, messages, suspensions and warnings. */
#include <signal.h>
#include <string.h>

#include "ctl/core/effects/orders.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/course.h"

#define SCRIPT YH__STEP_NUMBER__BATCH_STEP

/* Whether anything that the order is for may be on the node at that place of the job's claim. */
static bool concerns(const struct order *order, const struct job *job, const struct share *script,
		     uint32_t place)
{
	bool has_script = script && &job->claim.shares[place] == script;

	if (job->claim.shares[place].state != SHARE_IN_USE)
		return false;
	if (order->has_step && order->step == SCRIPT)
		return has_script;
	return job->step_usage[place].users || (has_script && order->with_script);
}

/* To the nodes of a step, or of a job, that `content` concerns. */
static struct order *address(struct core *core, const struct claim *claim,
			     const struct order *content)
{
	const struct job *job = claim->job;
	const struct share *script = job->script ? job_first_share(job) : NULL;
	struct order *order = xmemdup(content, sizeof(*content));

	order->kind = ORDER_SIGNAL;
	order->job = job->id;
	order->run = job->run;
	order->nodes = xcalloc(claim->count, sizeof(*order->nodes));
	for (uint32_t i = 0; i < claim->count; i++) {
		uint32_t node = claim->shares[i].node;

		if (concerns(order, job, script, claim_find(&job->claim, node) - job->claim.shares))
			order->nodes[order->count++] = node;
	}
	return order_issue(core, order);
}

static int find_step(const struct core *core, const struct job *job, uint32_t id,
		     const struct claim **claim, struct error *error)
{
	const struct step *step = core_find_step(core, job->id, id);

	if (id >= job->next_step)
		return FAIL(error, ENOENT, "Invalid job id specified: job %u has no step %u",
			    job->id, id);
	if (step && step->state == YH__JOB_STATE__JOB_PENDING)
		return FAIL(error, EBUSY, "The step is waiting: it has no tasks to signal");
	*claim = step && !state_has_ended(step->state) ? &step->claim : NULL;
	return 0;
}

int core_order_signal(struct core *core, const Yh__SignalTasks *request, const uint8_t *token,
		      struct order **order, struct error *error)
{
	struct order content = {
		.has_step = request->has_step,
		.step = request->step,
		.signal = request->number,
		.with_script = request->with_script,
	};
	struct job *job = NULL;
	int result = job_lookup(core, request->job, &job, error);

	*order = NULL;
	if (request->number < 1 || request->number >= NSIG)
		return FAIL(error, EINVAL, "%u is not a signal's number", request->number);
	if (result < 0 || state_has_ended(job->state))
		return result;
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		return FAIL(error, EBUSY, "Job is pending execution: it has no tasks to signal");
	const struct claim *claim = &job->claim;

	if (request->has_step && !(request->step == SCRIPT && job->script))
		result = find_step(core, job, request->step, &claim, error);
	memcpy(content.token, token, sizeof(content.token));
	if (result == 0 && claim)
		*order = address(core, claim, &content);
	return result;
}

struct order *core_order_message(struct core *core, const struct job *job, const char *text,
				 const uint8_t *token)
{
	struct order content = {.has_step = true, .step = SCRIPT, .message = xstrdup(text)};

	memcpy(content.token, token, sizeof(content.token));
	return address(core, &job->claim, &content);
}

/*
 * Of its time limit, or of the end of its GraceTime. The token is the same whenever it is repeated,
 * until the job is given another of those.
 */
static struct order *order_warning(struct core *core, struct job *job)
{
	const Yh__Terms__Warning *warning = job_terms(job)->warning;
	const int64_t occasion[] = {job->time_limit, job_course(job)->grace_end};
	struct order content = {
		.has_step = warning && warning->for_script && job->script,
		.step = SCRIPT,
		.signal = warning ? warning->number : SIGTERM,
		.is_warning = true,
	};

	memcpy(content.token, occasion, MIN(sizeof(occasion), sizeof(content.token)));
	struct order *order = address(core, &job->claim, &content);

	if (!order)
		duty_note_warned(core, job);
	return order;
}

static struct order *order_switch(struct core *core, const struct job *job)
{
	const struct order content = {.with_script = true, .switches = job_course(job)->switches};

	return address(core, &job->claim, &content);
}

struct order *order_next_duty(struct core *core)
{
	struct order *order = NULL;
	enum duty duty;

	for (struct job *job; !order && (job = duty_take(core, &duty));)
		order = duty == DUTY_WARNING ? order_warning(core, job) : order_switch(core, job);
	return order;
}
