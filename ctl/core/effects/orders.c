/* Orders for nodes: what to send next, and what follows from each node's answer or silence. */
#include "ctl/core/effects/orders.h"

#include "base/set/hostlist.h"
#include "ctl/core/batch/launch.h"
#include "ctl/core/claim.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/node/node.h"
#include "ctl/core/step/step.h"
#include "wire/message.h"

static struct order *issue_ping(struct core *core)
{
	struct order *order = order_create(ORDER_PING, core->conf->node_count);

	core->pings_wanted = false;
	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		if (core->nodes[i].ping == PING_WANTED) {
			core->nodes[i].ping = PING_SENT;
			core->nodes[i].missed_reload = false;
			order->nodes[order->count++] = i;
		}
	}
	return order_issue(core, order);
}

static struct order *issue_health_check(struct core *core)
{
	struct order *order = order_create(ORDER_HEALTH_CHECK, core->conf->node_count);

	core->health_check_wanted = false;
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		if (node_wants_health_check(core, &core->nodes[i]))
			order->nodes[order->count++] = i;
	return order_issue(core, order);
}

/* Silent nodes are left out, and get a release of their own when they are next heard. */
static struct order *issue_release(struct core *core, struct claim *claim)
{
	struct order *order = order_create(ORDER_RELEASE, claim->count);

	order->job = claim->job->id;
	order->run = claim->job->run;
	order->has_step = claim->step != NULL;
	order->step = claim->step ? claim->step->id : 0;
	for (uint32_t i = 0; i < claim->count; i++) {
		struct share *share = &claim->shares[i];

		if (share->state == SHARE_OWED && !core->nodes[share->node].silent) {
			share->state = SHARE_ASKED;
			order->nodes[order->count++] = share->node;
		}
	}
	if (order->count == claim->count)
		order->names = xstrdup(claim->nodes);
	claim_move(claim, &core->releases_awaited);
	return order_issue(core, order);
}

struct order *core_next_order(struct core *core)
{
	if (core->revived) {
		core->revived = false;
		duties_renew_all(core);
		LIST_FOR_EACH(struct claim, claim, &core->releases_awaited, item)
			claim_move(claim, &core->releases_due);
	}
	LIST_FOR_EACH(struct claim, claim, &core->releases_due, item) {
		struct order *order = issue_release(core, claim);

		if (order)
			return order;
	}
	struct order *order = job_next_hook(core)
			     ?: script_next_launch(core)
			     ?: order_next_duty(core)
			     ?: errand_next_order(core);

	if (!order && core->health_check_wanted)
		order = issue_health_check(core);
	return order || !core->pings_wanted ? order : issue_ping(core);
}

static struct order *issue_sample(struct core *core, const struct claim *claim,
				  const Yh__Stat *request)
{
	struct order *order = order_create(ORDER_SAMPLE, claim->count);
	bool is_of_script = request->has_step && request->step == YH__STEP_NUMBER__BATCH_STEP;
	const struct share *shares = is_of_script ? job_first_share(claim->job) : claim->shares;

	order->job = claim->job->id;
	order->run = claim->job->run;
	order->has_step = request->has_step;
	order->step = request->step;
	order->by_node = request->by_node;
	order->with_pids = request->by_node && request->with_pids;
	for (uint32_t i = 0; i < (is_of_script ? MIN(claim->count, 1) : claim->count); i++)
		if (shares[i].state != SHARE_FREE)
			order->nodes[order->count++] = shares[i].node;
	return order_issue(core, order);
}

int core_order_sample(struct core *core, const Yh__Stat *request, struct order **order,
		      struct error *error)
{
	struct job *job = NULL;
	int result = job_lookup(core, request->job, &job, error);

	*order = NULL;
	if (result < 0)
		return result;
	if (request->has_step && !job_has_had_step(job, request->step))
		return FAIL(error, ENOENT, "Invalid job id specified: job %u has no step %u",
			    job->id, request->step);
	const struct step *step = core_find_step(core, job->id, request->step);

	/* An ended job has forgotten its steps, whose figures come with its own release. */
	if (!request->has_step || state_has_ended(job->state) ||
	    request->step == YH__STEP_NUMBER__BATCH_STEP)
		*order = issue_sample(core, &job->claim, request);
	else if (step)
		*order = issue_sample(core, &step->claim, request);
	return 0;
}

struct order *core_order_reload(struct core *core)
{
	struct order *order = order_create(ORDER_RELOAD, core->conf->node_count);

	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		if (core->nodes[i].silent)
			core->nodes[i].missed_reload = true;
		else
			order->nodes[order->count++] = i;
	}
	return order_issue(core, order);
}

struct order *core_order_file_system(struct core *core, const struct bitmap *nodes,
				     const Yh__FileSystemTask *task)
{
	struct order *order = order_create(ORDER_FILE_SYSTEM, bitmap_count(nodes));

	order->file_system = message_copy(task);
	BITMAP_FOR_EACH(node, nodes)
		order->nodes[order->count++] = node;
	return order_issue(core, order);
}

/* One that is thought silent may be listening after all. */
struct order *core_order_shutdown(struct core *core)
{
	struct order *order = order_create(ORDER_SHUTDOWN, core->conf->node_count);

	for (uint32_t i = 0; i < core->conf->node_count; i++)
		order->nodes[order->count++] = i;
	return order_issue(core, order);
}

struct order *core_order_timed_ping(struct core *core, const struct bitmap *nodes, uint32_t width)
{
	struct order *order = order_create(ORDER_TIMED_PING, bitmap_count(nodes));

	order->width = width;
	BITMAP_FOR_EACH(node, nodes)
		order->nodes[order->count++] = node;
	return order_issue(core, order);
}

/* The share that a release asked about, or NULL if that no longer matters. */
static struct share *find_asked(const struct core *core, const struct order *order, uint32_t place,
				struct claim **claim)
{
	if (order->has_step) {
		struct step *step = core_find_step(core, order->job, order->step);

		*claim = step && step->job->run == order->run ? &step->claim : NULL;
	} else {
		struct job *job = core_find_run(core, order->job, order->run);

		*claim = job ? &job->claim : NULL;
	}
	struct share *share = *claim ? claim_find(*claim, order->nodes[place]) : NULL;

	return share && share->state == SHARE_ASKED ? share : NULL;
}

void core_order_obeyed(struct core *core, const struct order *order, uint32_t place)
{
	struct node *node = &core->nodes[order->nodes[place]];
	struct claim *claim = NULL;

	node_heard(core, node);
	if (order->is_warning)
		duty_note_warned(core, core_find_run(core, order->job, order->run));
	if (order->kind == ORDER_PING)
		node_ping_over(core, node);
	if (order->kind != ORDER_RELEASE)
		return;
	struct share *share = find_asked(core, order, place, &claim);

	if (share && claim->step)
		step_leave_node(core, claim->step, share);
	else if (share)
		job_leave_node(core, claim->job, share);
}

void core_order_failed(struct core *core, const struct order *order, uint32_t place,
		       const char *reason, bool of_prolog)
{
	struct node *node = &core->nodes[order->nodes[place]];
	struct job *job = of_prolog ? core_find_job(core, order->job) : NULL;

	node_take_down(core, node, reason, NULL);
	if (job && job->run == order->run)
		job_blame_node(core, job, node, node->marks[MARK_DOWN].reason);
}

void core_order_in_hook(struct core *core, const struct order *order, uint32_t place)
{
	struct claim *claim = NULL;
	struct share *share = find_asked(core, order, place, &claim);

	if (share)
		share->in_hook = true;
}

void core_order_lost(struct core *core, const struct order *order, uint32_t place)
{
	struct node *node = &core->nodes[order->nodes[place]];
	struct claim *claim = NULL;

	node->missed_reload |= order->kind == ORDER_RELOAD;
	/* If it has been heard since the order was given, the order may have come too early. */
	if (node->heard_order < order->number)
		node_missed(core, node, order->kind == ORDER_PING);
	if (order->kind == ORDER_PING)
		node_ping_over(core, node);
	if ((order->switches || order->is_warning) && !node->silent)
		duties_renew(core, core_find_run(core, order->job, order->run));
	if (order->kind != ORDER_RELEASE)
		return;
	struct share *share = find_asked(core, order, place, &claim);

	if (!share)
		return;
	share->state = SHARE_OWED;
	if (!node->silent)
		claim_move(claim, &core->releases_due);
	job_blame_silence(core, claim->job);
}
