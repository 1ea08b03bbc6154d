/* A job that waits: its reason, what its caller is told, and when to look at it again. */
#include "base/text/duration.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/span.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/support/text.h"

/* Releases take milliseconds. A job that may be waiting only for one is not called queued yet. */
#define RELEASE_ALLOWANCE (250 * MILLISECOND)

int64_t job_latest_start(const struct job *job)
{
	int64_t deadline = job_terms(job)->deadline;

	if (!deadline)
		return NEVER;
	uint32_t least = job->request->demand->least_time ?: job->time_limit;

	return deadline - (least == DURATION_UNLIMITED ? 0 : least * SECOND);
}

void job_plan_waiting(struct core *core, struct job *job)
{
	const int64_t turns[] = {job_terms(job)->begin, job_guard_time(core, job),
				 job_switch_patience(core, job)};
	int64_t now = core->now.wall;
	int64_t next = MIN(job_latest_start(job), dependency_next_change(job, now));

	for (size_t i = 0; i < ARRAY_SIZE(turns); i++)
		if (turns[i] > now && (i == 0 || job->eligible))
			next = MIN(next, turns[i]);
	agenda_set(&core->agenda, &job->alarm, core_steady_time(core, next));
}

void job_announce(struct core *core, struct job *job)
{
	job->announced = true;
	job_plan_waiting(core, job);
	journal_save(core, &job->record, CHANGES_URGENT);
	lease_notify(core, &job->lease);
}

void job_keep_waiting(struct core *core, struct job *job, Yh__Store__Reason reason, const char *why)
{
	bool is_news = text_replace(&job->why, why);
	bool releasing =
		!list_is_empty(&core->releases_due) || !list_is_empty(&core->releases_awaited);
	bool is_same = !is_news && job->reason == reason;

	job->reason = reason;
	if (!is_same)
		journal_note_decision(core, job);
	if (job->announced) {
		if (is_news)
			lease_notify(core, &job->lease);
	} else if (reason != YH__STORE__REASON__RESOURCES || !releasing) {
		job_announce(core, job);
	} else {
		agenda_set_by(&core->agenda, &job->alarm, core->now.steady + RELEASE_ALLOWANCE);
	}
}
