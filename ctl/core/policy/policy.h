/* A site's policy in the core: on whose account a job runs, and the limits that follow from that.
 */
#pragma once

#include "ctl/core/policy/patrons.h"
#include "ctl/sched/fit/selection.h"

/* registry.c */

struct policy *policy_create(struct core *core);
void policy_destroy(struct policy *policy);
void policy_configure(struct core *core);
/* The event: the registry has changed. */
void core_take_registry(struct core *core, const Yh__RegistryNews *news);
void policy_save(const struct core *core, const struct record *record, record_sink *sink,
		 void *owner);
int policy_restore(struct core *core, const Yh__Store__Record *record);
void policy_finish_restoring(struct core *core);

/* terms.c */

/*
 * Gives a job's terms their defaults, and refuses what its user may not use in one of its
 * partitions. The result is for message_free.
 */
int policy_settle_terms(const struct core *core, const char *user, const char *partition,
			const Yh__Terms *terms, Yh__Terms **settled, struct error *error);
/* Whether an association is enforced, and a job that waits has lost its own. */
bool policy_has_dropped(const struct core *core, const struct job *job);

/* Under PrivateData=jobs. With NULL for `user`, any job. */
bool policy_shows_job(const struct core *core, const char *user, const struct job *job);

/* leaves.c */

/* In the order in which their limits count. Any may be NULL. */
enum { LEAF_PARTITION_QOS, LEAF_QOS, LEAF_ASSOCIATION, LEAF_COUNT };

struct leaves {
	struct patron *each[LEAF_COUNT];
};

/* Those that it has in the partition that it is adapted to. */
struct leaves job_find_leaves(const struct core *core, const struct job *job);
/* What one task of it has, or else the least that it needs. */
struct amounts job_amounts(const struct job *job);
double job_usage_factor(const struct core *core, const struct job *job);

/* charge.c */

/* Makes its patrons' counts agree with its state, its size and its limit. Call it as those change.
 */
void job_recharge(struct core *core, struct job *job);
/* Takes it out of those counts. */
void job_discharge(struct core *core, struct job *job);

/* spending.c */

/* What a patron has spent of a resource by now, in seconds. */
double patron_spent(const struct core *core, const struct patron *patron,
		    Yh__Limit__Resource resource);
/* Before its rates change. */
void patron_settle_up(const struct core *core, struct patron *patron);
/* Starts afresh if PriorityUsageResetPeriod says so. */
void spending_check_reset(struct core *core);
void spending_save(const struct core *core, record_sink *sink, void *owner);
void spending_restore(struct core *core, const Yh__Store__Spending *stored);
/* Adds what a restored job has spent since spending was last stored. */
void spending_catch_up(struct core *core, const struct job *job);
/* Has it stored, if that job would otherwise be forgotten with some of what it has spent. */
void spending_secure(struct core *core, const struct job *job);

/* limits.c */

enum stage_of_check { AT_SUBMISSION, AT_SCHEDULING, WHILE_RUNNING };

enum outcome { OUTCOME_NONE, OUTCOME_REFUSE, OUTCOME_WAIT, OUTCOME_FAIL, OUTCOME_TIME_OUT };

/* The limit that stands in a job's way, if any. Amounts are in the limit's own unit. */
struct breach {
	enum outcome outcome;
	Yh__Store__Reason reason;
	struct patron *patron;
	Yh__Limit__Span span;
	Yh__Limit__Resource resource;
	uint64_t limit, used, wanted;
};

/* `count` is how many jobs a submission adds. */
struct breach limits_check(const struct core *core, const struct job *job,
			   enum stage_of_check stage, uint32_t count);
/* Names the limit, whose it is, and its use. For the caller to free. */
char *breach_explain(const struct breach *breach);
/* Narrows a job's range of nodes, and a time limit that it has not chosen, to its limits. */
void limits_trim(const struct core *core, struct job *job);
/* When a running job could first be over a limit, on the wall's clock; or NEVER. */
int64_t limits_next_breach(const struct core *core, const struct job *job);

/* sidings.c */

/* Takes a pending job out of the scheduler's sight, until that limit may let it through. */
void limits_shunt(struct core *core, struct job *job, const struct breach *breach);
/* The job no longer needs any room that it may have been recalled for. */
void limits_make_way(struct core *core, const struct leaves *leaves);
void limits_stir_all(struct core *core);
/* Recalls some of the jobs that may pass now. Returns whether there was anything to look at. */
bool limits_recall(struct core *core);
void sidings_release(struct policy *policy);

/* enforce.c */

/* For a pending job, as it is sized for that ticket: has it wait or fail, and says whether it has.
 */
bool limits_bar(struct core *core, struct ticket *ticket);
/* The same, for what it would get. */
bool limits_bar_selection(struct core *core, struct ticket *ticket,
			  const struct selection *selection);
/* Sees to it that a job that has started is looked at in time. */
void limits_watch(struct core *core, const struct job *job);
/* For policy.alarm. */
void limits_enforce(struct core *core);
