/* What is done to victims. */
#include "ctl/core/preempt/preempt.h"

#include "ctl/core/batch/requeue.h"
#include "ctl/core/claim.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/suspend.h"
#include "ctl/core/preempt/rules.h"
#include "ctl/core/queue/queue.h"
#include "wire/message.h"

/* For its checkpoint, unless its GraceTime is longer. It is evicted as soon as that is over. */
enum { SAVING_SECONDS = 300 };

bool preempt_awaits_checkpoint(const struct core *core, const struct job *job)
{
	return job_course(job)->grace_end && !state_has_ended(job->state) &&
	       victim_mode(core, job) == PREEMPT_CHECKPOINT;
}

void preempt_evict(struct core *core, struct job *job)
{
	AUTO_FREE char *why = xasprintf("was preempted by job %u", job_course(job)->preemptor);

	if (victim_mode(core, job) == PREEMPT_REQUEUE && job_may_be_requeued(core, job))
		job_requeue(core, job, why);
	else
		job_end(core, job, YH__JOB_STATE__JOB_PREEMPTED, YH__STORE__REASON__NONE, why);
}

static Yh__Store__Course *note_victim(struct core *core, struct job *victim, const struct job *by)
{
	Yh__Store__Course *course = course_edit(victim);

	MESSAGE_SET(course, preempted, core->now.wall);
	MESSAGE_SET(course, preemptor, by->id);
	journal_save(core, &victim->record, CHANGES_URGENT);
	return course;
}

static void give_notice(struct core *core, struct job *victim, const struct job *by)
{
	bool is_saved = victim_mode(core, victim) == PREEMPT_CHECKPOINT;
	uint32_t grace = MAX(victim_grace_time(core, victim), is_saved ? SAVING_SECONDS : 0);
	Yh__Store__Course *course = note_victim(core, victim, by);

	MESSAGE_SET(course, grace_end, core->now.wall + grace * SECOND);
	if (!grace) {
		preempt_evict(core, victim);
		return;
	}
	journal_remark(core, "job %u has %u s to make way for job %u", victim->id, grace, by->id);
	if (is_saved) {
		core->wants_checkpoints = true;
	} else {
		MESSAGE_SET(course, owes_warning, true);
		duty_owe(core, victim, DUTY_WARNING);
	}
	job_plan_clock(core, victim);
	plan_note_claim(core, &victim->claim);
}

/* They are suspended only if the job can start that instant, or they would resume at once. */
static bool displace(struct core *core, const struct ticket *ticket, const struct victims *victims)
{
	AUTO_SELECTION struct selection selection = {0};
	bool was_freed = core->freed;

	for (size_t i = 0; i < victims->count; i++)
		claim_lift_cpus(core, &victims->items[i].job->claim);
	bool fits = ticket_fits_now(core, ticket, &selection);

	for (size_t i = 0; i < victims->count; i++) {
		struct job *victim = victims->items[i].job;

		claim_restore_cpus(core, &victim->claim);
		if (!fits)
			continue;
		Yh__Store__Course *course = note_victim(core, victim, ticket->job);

		MESSAGE_SET(course, is_displaced, true);
		rangeset_add(&core->displaced, victim->id);
		job_suspend(core, victim);
	}
	core->freed = was_freed || fits;
	return fits;
}

bool preempt_for(struct core *core, const struct ticket *ticket)
{
	if (!core->conf->scheduling.preempt_type || ticket->job->components ||
	    !queue_is_scheduled(ticket->queue))
		return false;
	struct victims victims = victims_choose(core, ticket);
	AUTO_FREE struct victim *items = victims.items;
	bool must_wait = !victims.count;

	for (size_t i = 0; i < victims.count; i++) {
		if (!items[i].is_suspended)
			give_notice(core, items[i].job, ticket->job);
		must_wait |= !items[i].is_suspended;
	}
	return !must_wait && displace(core, ticket, &victims);
}

static bool has_room_again(const struct core *core, const struct claim *claim)
{
	for (const struct share *share = claim->shares; share < claim->shares + claim->count;
	     share++)
		if (share->state == SHARE_IN_USE &&
		    rangeset_overlaps(
			    &share->holding->cpus,
			    crowd_closed(&core->nodes[share->node].crowd, MAX(claim->depth, 1))))
			return false;
	return true;
}

/* The latest go first: those may be what has displaced the earlier. */
void preempt_resume_displaced(struct core *core)
{
	AUTO_RANGESET struct rangeset ids = core->displaced;

	core->displaced = (struct rangeset){0};
	for (size_t i = ids.count; i--;) {
		for (uint32_t id = ids.ranges[i].end; id-- > ids.ranges[i].first;) {
			struct job *job = core_find_job(core, id);

			if (!job || state_has_ended(job->state) || !job_course(job)->is_displaced)
				continue;
			if (has_room_again(core, &job->claim))
				job_resume(core, job);
			else
				rangeset_add(&core->displaced, id);
		}
	}
}
