/* Does to jobs what the check of their limits says. */
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/queue.h"

/* How often usage is stored while jobs run, and how often jobs that wait for it to decay are tried.
 */
#define SAVING_PERIOD (300 * SECOND)
#define STIRRING_PERIOD (30 * SECOND)

static void wake_by(struct core *core, int64_t wall)
{
	agenda_set_by(&core->agenda, &core->policy->alarm, core_steady_time(core, wall));
}

static bool has_other_hope(const struct job *job)
{
	for (uint32_t i = 0; !job->components && i < job->ticket_count; i++)
		if (job->tickets[i].is_queued)
			return true;
	return false;
}

static void keep_waiting(struct core *core, struct ticket *ticket, const struct breach *breach)
{
	struct job *job = ticket->job;

	ticket_withdraw(ticket);
	if (has_other_hope(job))
		return;
	tickets_withdraw(job);
	limits_shunt(core, job, breach);
	job_keep_waiting(core, job,
			 breach->outcome == OUTCOME_WAIT
				 ? breach->reason
				 : YH__STORE__REASON__ASSOCIATION_RESOURCE_LIMIT,
			 NULL);
	wake_by(core, core->now.wall + STIRRING_PERIOD);
}

/* What one of its partitions can never allow, another may. */
bool limits_bar(struct core *core, struct ticket *ticket)
{
	struct job *job = ticket->job;
	struct breach breach = limits_check(core, job, AT_SCHEDULING, 0);
	AUTO_FREE char *cause = NULL;

	if (breach.outcome == OUTCOME_WAIT ||
	    (breach.outcome && job->ticket_count > 1 && !job->components)) {
		keep_waiting(core, ticket, &breach);
		return true;
	}
	if (breach.outcome)
		cause = breach_explain(&breach);
	else if (policy_has_dropped(core, job))
		cause = xasprintf("%s is no longer on account %s", job->identity->user,
				  job_terms(job)->account);
	else
		return false;
	AUTO_FREE char *why = xasprintf("can never run: %s", cause);

	job_end(core, job, YH__JOB_STATE__JOB_FAILED, YH__STORE__REASON__INVALID_ACCOUNT, why);
	return true;
}

/* One that is barred keeps that size, so it is not recalled in vain, unless it could take less. */
bool limits_bar_selection(struct core *core, struct ticket *ticket,
			  const struct selection *selection)
{
	struct job *job = ticket->job;
	uint32_t nodes = job->node_count;

	if (!(core->conf->accounting.enforced & ENFORCE_LIMITS))
		return false;
	job_measure_selection(core, job, selection);
	bool is_barred = limits_bar(core, ticket);

	if (job->state == YH__JOB_STATE__JOB_PENDING && (!is_barred || job->node_count > nodes))
		job_estimate(job, nodes);
	return is_barred;
}

void limits_watch(struct core *core, const struct job *job)
{
	wake_by(core, MIN(limits_next_breach(core, job), core->now.wall + SAVING_PERIOD));
}

void limits_enforce(struct core *core)
{
	struct policy *policy = core->policy;

	spending_check_reset(core);
	LIST_FOR_EACH(struct job, job, &core->running, item) {
		struct breach breach = job->state == YH__JOB_STATE__JOB_RUNNING
					       ? limits_check(core, job, WHILE_RUNNING, 0)
					       : (struct breach){0};

		if (!breach.outcome) {
			limits_watch(core, job);
			continue;
		}
		AUTO_FREE char *cause = breach_explain(&breach);
		AUTO_FREE char *why = xasprintf("reached a time limit: %s", cause);

		job_end(core, job, YH__JOB_STATE__JOB_TIMEOUT, breach.reason, why);
	}
	if (core->now.wall >= policy->spending_saved + SAVING_PERIOD &&
	    !list_is_empty(&core->running))
		journal_save(core, &policy->spending_record, CHANGES_LAZY);
	if (policy->siding_count) {
		limits_stir_all(core);
		wake_by(core, core->now.wall + STIRRING_PERIOD);
	}
}
