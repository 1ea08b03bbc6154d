/* Takes nodes from a job that goes on. */
#include "ctl/core/manage/surrender.h"

#include "ctl/core/claim.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/step/step.h"

static void ask_release(struct core *core, struct job *job, struct share *share)
{
	usage_subtract(&core->nodes[share->node].running, share);
	usage_add(&core->nodes[share->node].completing, share);
	share->state = SHARE_OWED;
	claim_move(&job->claim, &core->releases_due);
}

static void give_up(struct core *core, struct job *job, struct share *share)
{
	Yh__Store__Course *course = course_edit(job);

	course->surrendered =
		xrealloc(course->surrendered, (course->n_surrendered + 1) * sizeof(char *));
	course->surrendered[course->n_surrendered++] = xstrdup(core->nodes[share->node].conf->name);
	ask_release(core, job, share);
}

/* With --no-kill it needs only some node. Its yhrun tells of the others. */
static bool survives(const struct step *step, const struct bitmap *nodes)
{
	const struct job *job = step->job;
	bool no_kill = step->demand->no_kill || (job->request->with_step && step->id == 0);
	uint32_t lost = 0;

	for (uint32_t i = 0; i < step->claim.count; i++)
		lost += bitmap_test(nodes, step->claim.shares[i].node);
	return !lost || (no_kill && job_terms(job)->no_kill && lost < step->claim.count);
}

static bool could_still_start(const struct core *core, const struct step *step,
			      const struct bitmap *nodes)
{
	AUTO_SELECTION struct selection selection = {0};

	if (step->filter.required)
		BITMAP_FOR_EACH(node, nodes)
			if (bitmap_test(step->filter.required, node))
				return false;
	return !step->components && step_fit(core, step, true, &selection);
}

static void end_steps(struct core *core, struct job *job, const struct bitmap *nodes,
		      const char *why)
{
	AUTO_RANGESET struct rangeset doomed = {0};

	LIST_FOR_EACH(struct step, step, &job->waiting_steps, item)
		if (!could_still_start(core, step, nodes))
			rangeset_add(&doomed, step->id);
	/* The youngest first, or one of them could start as an older one makes way. */
	for (size_t i = doomed.count; i--;)
		for (uint32_t id = doomed.ranges[i].end; id-- > doomed.ranges[i].first;)
			step_end(core, core_find_step(core, job->id, id),
				 YH__JOB_STATE__JOB_NODE_FAIL, why);
	LIST_FOR_EACH(struct step, step, &job->started_steps, item)
		if (!state_has_ended(step->state) && !survives(step, nodes))
			step_end(core, step, YH__JOB_STATE__JOB_NODE_FAIL, why);
}

void job_surrender(struct core *core, struct job *job, const struct bitmap *nodes, const char *why)
{
	struct claim *claim = &job->claim;

	claim_restore_cpus(core, claim);
	for (struct share *share = claim->shares; share < claim->shares + claim->count; share++)
		if (share->state == SHARE_IN_USE && bitmap_test(nodes, share->node))
			give_up(core, job, share);
	job_measure(job, claim);
	job_recharge(core, job);
	if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
		claim_lift_cpus(core, claim);
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u goes on, but %s", job->id, why);
	end_steps(core, job, nodes, why);
}

void job_resurrender(struct core *core, struct job *job)
{
	const Yh__Store__Course *course = job_course(job);

	for (size_t i = 0; i < course->n_surrendered; i++) {
		int node = conf_find_node(core->conf, course->surrendered[i]);
		struct share *share = node < 0 ? NULL : claim_find(&job->claim, node);

		if (share && share->state == SHARE_IN_USE)
			ask_release(core, job, share);
	}
}
