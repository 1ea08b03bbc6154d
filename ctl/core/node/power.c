/* Puts idle nodes to sleep, wakes them for jobs, and gives up on those that do not wake. */
#include "ctl/core/node/power.h"

#include "base/io/hook.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/node/node.h"
#include "wire/message.h"

#define MINUTE (60 * SECOND)
/* Between looks at a node that has idled for long enough, but is not in service. */
#define RECHECK (5 * SECOND)

/* One look at all nodes. */
struct round {
	struct core *core;
	struct bitmap *suspended, *resumed, *failed;
	int64_t next;
};

static bool has_sleepers(const struct core *core, const struct job *job)
{
	for (uint32_t i = 0; i < job->claim.count; i++)
		if (job->claim.shares[i].state == SHARE_IN_USE &&
		    core->nodes[job->claim.shares[i].node].power == POWER_UP)
			return conf_saves_power(core->conf);
	return false;
}

void power_wake_for(struct core *core, struct job *job)
{
	if (!conf_saves_power(core->conf))
		return;
	for (uint32_t i = 0; i < job->claim.count; i++)
		if (core->nodes[job->claim.shares[i].node].power == POWER_SAVE)
			node_set_power(core, &core->nodes[job->claim.shares[i].node], POWER_UP);
	if (has_sleepers(core, job))
		MESSAGE_SET(course_edit(job), awaits_nodes, true);
}

/* The wait does not count towards its time limit. */
static void let_jobs_go_on(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		if (!job_course(job)->awaits_nodes || has_sleepers(core, job))
			continue;
		job->course->awaits_nodes = false;
		MESSAGE_SET(job->course, paused, MAX(core->now.wall - job->started, 0));
		journal_save(core, &job->record, CHANGES_URGENT);
		job_plan_clock(core, job);
		rangeset_add(&core->hooks_due, job->id);
	}
}

static bool is_due(struct round *round, int64_t moment)
{
	if (moment > round->core->now.steady)
		round->next = MIN(round->next, moment);
	return moment <= round->core->now.steady;
}

static bool is_allowed(struct round *round, struct allowance *allowance, uint32_t rate)
{
	int64_t now = round->core->now.steady;

	if (!allowance->used || now >= allowance->since + MINUTE)
		*allowance = (struct allowance){.since = now};
	if (rate && allowance->used >= rate)
		return is_due(round, allowance->since + MINUTE);
	allowance->used++;
	return true;
}

static void note_program(struct round *round, struct node *node, struct bitmap *nodes,
			 uint32_t timeout)
{
	struct core *core = round->core;

	node->slumber.program_is_due = false;
	node->slumber.deadline = core->now.steady + timeout * SECOND;
	bitmap_set(nodes, node - core->nodes);
	core->nodes_changed = true;
	journal_save_edits(core);
}

static void consider_suspending(struct round *round, struct node *node)
{
	struct core *core = round->core;
	const struct conf_power *power = &core->conf->power;
	bool is_on = node->power == POWER_ON;

	if (!node_is_unused(node) || (is_on && !is_due(round, power_bedtime(core, node))))
		return;
	if (is_on && !(node->known && node_is_expected(node))) {
		is_due(round, core->now.steady + RECHECK);
	} else if (is_allowed(round, &core->suspensions, power->suspend_rate)) {
		node_set_power(core, node, POWER_SAVE);
		note_program(round, node, round->suspended, power->suspend_timeout);
	}
}

/* A job that has ended while it waited for the node has left nothing there to release. */
static void waive_releases(struct core *core, struct list *claims, const struct node *node)
{
	LIST_FOR_EACH(struct claim, claim, claims, item) {
		struct share *share = claim_find(claim, node - core->nodes);

		if (share && share->state != SHARE_FREE && !claim->step &&
		    job_course(claim->job)->awaits_nodes)
			job_leave_node(core, claim->job, share);
	}
}

static void give_up_on(struct round *round, struct node *node)
{
	struct core *core = round->core;

	bitmap_set(round->failed, node - core->nodes);
	node_set_power(core, node, POWER_SAVE);
	node_take_down(core, node, "ResumeTimeout reached", NULL);
	waive_releases(core, &core->releases_due, node);
	waive_releases(core, &core->releases_awaited, node);
}

static void consider_waking(struct round *round, struct node *node)
{
	struct core *core = round->core;
	const struct conf_power *power = &core->conf->power;

	if (!is_due(round, node->slumber.deadline))
		return;
	if (!node->slumber.program_is_due) {
		give_up_on(round, node);
	} else if (is_allowed(round, &core->resumptions, power->resume_rate)) {
		note_program(round, node, round->resumed, power->resume_timeout);
		is_due(round, node->slumber.deadline);
		node_ping_now(core, node);
	}
}

static void run_program(struct core *core, const char *key, const char *program,
			const struct bitmap *nodes)
{
	if (!program || !bitmap_count(nodes))
		return;
	char *names = conf_format_nodes(core->conf, nodes);
	struct errand *errand =
		errand_add(core, ERRAND_POWER, program, xasprintf("%s failed for %s", key, names));

	journal_remark(core, "running %s for %s", key, names);
	strings_add(&errand->command, names);
	hook_begin_environment(&errand->environment, "power_slurmctld", core->conf->cluster_name,
			       core->conf->path);
}

void power_watch(struct core *core)
{
	const struct conf_power *power = &core->conf->power;
	uint32_t count = core->conf->node_count;
	AUTO(bitmap) suspended = bitmap_create(count);
	AUTO(bitmap) resumed = bitmap_create(count);
	AUTO(bitmap) failed = bitmap_create(count);
	struct round round = {core, suspended, resumed, failed, NEVER};

	for (struct node *node = core->nodes; node < core->nodes + count; node++) {
		if (node->slumber.is_managed && node->power == POWER_UP)
			consider_waking(&round, node);
		else if (node->slumber.is_managed &&
			 (node->power == POWER_ON || node->slumber.program_is_due))
			consider_suspending(&round, node);
	}
	let_jobs_go_on(core);
	run_program(core, "SuspendProgram", power->suspend_program, suspended);
	run_program(core, "ResumeProgram", power->resume_program, resumed);
	run_program(core, "ResumeFailProgram", power->failure_program, failed);
	power_watch_by(core, round.next);
}
