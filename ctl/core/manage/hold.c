/* Who may put which hold on a job, and take it off. A started job's applies if it is requeued. */
#include "ctl/core/effects/journal.h"
#include "ctl/core/manage/actions.h"
#include "ctl/core/queue/queue.h"

Yh__Store__Hold hold_imposed(const struct deed *deed, bool for_user)
{
	if (deed->manager->administrator)
		return for_user ? YH__STORE__HOLD__HELD_BY_USER
				: YH__STORE__HOLD__HELD_BY_ADMINISTRATOR;
	/* Or a user could turn an administrator's hold into one that can be released. */
	return deed->job->hold ?: YH__STORE__HOLD__HELD_BY_USER;
}

int hold_check_release(const struct deed *deed, struct error *error)
{
	if (deed->job->hold == YH__STORE__HOLD__HELD_BY_ADMINISTRATOR &&
	    !deed->manager->administrator)
		return FAIL(error, EACCES, DENIED ": an administrator has held it");
	return 0;
}

void hold_set(struct core *core, struct job *job, Yh__Store__Hold hold)
{
	if (job->hold == hold)
		return;
	job->hold = hold;
	journal_save(core, &job->record, CHANGES_URGENT);
	journal_remark(core, "job %u was %s", job->id, hold ? "held" : "released");
	job_reconsider(core, job);
}
