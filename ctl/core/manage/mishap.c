/* --no-kill, and the requeues that nobody has asked for. */
#include "ctl/core/manage/mishap.h"

#include "ctl/core/batch/image.h"
#include "ctl/core/batch/requeue.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/surrender.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

static bool can_do_without(const struct job *job, const struct share *share)
{
	return job_terms(job)->no_kill && job->node_count > 1 &&
	       !(job->script && share == job_first_share(job));
}

void job_lose_node(struct core *core, struct job *job, const struct node *node, const char *reason)
{
	const struct share *share = claim_find(&job->claim, node - core->nodes);

	if (!share || share->state != SHARE_IN_USE)
		return;
	AUTO_FREE char *why = xasprintf("lost node %s: %s", node->conf->name, reason);

	text_make_printable(why);
	if (can_do_without(job, share)) {
		AUTO(bitmap) lost = bitmap_create(core->conf->node_count);

		bitmap_set(lost, share->node);
		job_surrender(core, job, lost, why);
	} else if (job_may_be_requeued(core, job)) {
		struct job *next = job_requeue(core, job, why);
		const Yh__Store__Course *course = job_course(job);

		if (course->image &&
		    (job->request->demand->checkpoint_interval || course->restart_directory))
			image_resume(next, course->image, job->next_step);
	} else {
		job_end(core, job, YH__JOB_STATE__JOB_NODE_FAIL, YH__STORE__REASON__NODE_DOWN, why);
	}
}

void job_fail_prolog(struct core *core, struct job *job, const char *why)
{
	if (!job_may_be_requeued(core, job) || job_course(job)->follows_failed_prolog) {
		job_end(core, job, YH__JOB_STATE__JOB_FAILED, YH__STORE__REASON__PROLOG_FAILURE,
			why);
		return;
	}
	Yh__Store__Course *next = course_edit(job_requeue(core, job, why));

	MESSAGE_SET(next, follows_failed_prolog, true);
}
