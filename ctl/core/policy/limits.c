/* The one table of what each limit means at each stage (manual, §15.1.1), and the check by it. */
#include <inttypes.h>

#include "base/text/duration.h"
#include "ctl/acct/registry/attributes.h"
#include "ctl/core/policy/policy.h"

#define ON(name) (1u << RESOURCE(name))
#define ALL ((1u << RESOURCE_COUNT) - 1)
#define TRES (ALL & ~ON(JOBS))
#define REASON(name) YH__STORE__REASON__##name

/* What is held against the limit. */
enum test {
	ALONE,	 /* what the job wants, or once it runs has used */
	ON_TOP,	 /* that, and what the others have */
	USED_UP, /* what all have spent so far */
};

/* clang-format off */
static const struct rule {
	enum stage_of_check stage;
	Yh__Limit__Span span;
	unsigned resources;
	enum test test;
	enum outcome outcome;
	Yh__Store__Reason reason;
} rules[] = {
	{AT_SUBMISSION, SPAN(GROUP_SUBMITS), ON(JOBS), ON_TOP,  OUTCOME_REFUSE,   REASON(NONE)},
	{AT_SUBMISSION, SPAN(USER_SUBMITS),  ON(JOBS), ON_TOP,  OUTCOME_REFUSE,   REASON(NONE)},
	{AT_SUBMISSION, SPAN(GROUP_HOLDS),   TRES,     ALONE,   OUTCOME_REFUSE,   REASON(NONE)},
	{AT_SUBMISSION, SPAN(JOB_HOLDS),     TRES,     ALONE,   OUTCOME_REFUSE,   REASON(NONE)},
	{AT_SUBMISSION, SPAN(USER_HOLDS),    TRES,     ALONE,   OUTCOME_REFUSE,   REASON(NONE)},
	{AT_SUBMISSION, SPAN(JOB_SPENDS),    ON(JOBS), ALONE,   OUTCOME_REFUSE,   REASON(NONE)},

	{AT_SCHEDULING, SPAN(GROUP_HOLDS),   TRES,     ALONE,   OUTCOME_FAIL,     REASON(INVALID_ACCOUNT)},
	{AT_SCHEDULING, SPAN(JOB_HOLDS),     TRES,     ALONE,   OUTCOME_FAIL,     REASON(INVALID_ACCOUNT)},
	{AT_SCHEDULING, SPAN(USER_HOLDS),    TRES,     ALONE,   OUTCOME_FAIL,     REASON(INVALID_ACCOUNT)},
	{AT_SCHEDULING, SPAN(JOB_SPENDS),    ALL,      ALONE,   OUTCOME_FAIL,     REASON(INVALID_ACCOUNT)},
	{AT_SCHEDULING, SPAN(GROUP_SPENDS),  ALL,      USED_UP, OUTCOME_WAIT,     REASON(ASSOCIATION_JOB_LIMIT)},
	{AT_SCHEDULING, SPAN(GROUP_HOLDS),   ON(JOBS), ON_TOP,  OUTCOME_WAIT,     REASON(ASSOCIATION_JOB_LIMIT)},
	{AT_SCHEDULING, SPAN(USER_HOLDS),    ON(JOBS), ON_TOP,  OUTCOME_WAIT,     REASON(ASSOCIATION_JOB_LIMIT)},
	{AT_SCHEDULING, SPAN(GROUP_HOLDS),   TRES,     ON_TOP,  OUTCOME_WAIT,     REASON(ASSOCIATION_RESOURCE_LIMIT)},
	{AT_SCHEDULING, SPAN(USER_HOLDS),    TRES,     ON_TOP,  OUTCOME_WAIT,     REASON(ASSOCIATION_RESOURCE_LIMIT)},

	{WHILE_RUNNING, SPAN(GROUP_SPENDS),  ALL,      USED_UP, OUTCOME_TIME_OUT, REASON(TIME_LIMIT)},
	{WHILE_RUNNING, SPAN(JOB_SPENDS),    TRES,     ALONE,   OUTCOME_TIME_OUT, REASON(TIME_LIMIT)},
};
/* clang-format on */

struct check {
	const struct core *core;
	const struct job *job;
	struct leaves leaves;
	struct amounts amounts;
	uint32_t count;
};

static bool is_enforced(const struct core *core, uint32_t what)
{
	return core->conf->accounting.enforced & what;
}

/* The next that has such a limit, from `patron` upward. Only a group's can be a parent's. */
static struct patron *find_bounded(struct patron *patron, Yh__Limit__Span span,
				   Yh__Limit__Resource resource)
{
	while (patron && patron->limits[span][resource] == NO_LIMIT)
		patron = span_is_of_group(span) ? patron->parent : NULL;
	return patron;
}

/* Of the first leaf that has one: so a QOS's limit leaves the association's unchecked. */
static struct patron *first_bounded(const struct leaves *leaves, Yh__Limit__Span span,
				    Yh__Limit__Resource resource)
{
	struct patron *patron = NULL;

	for (int leaf = 0; leaf < LEAF_COUNT && !patron; leaf++)
		patron = find_bounded(leaves->each[leaf], span, resource);
	return patron;
}

#define FOR_EACH_BOUNDED(patron, leaves, span, resource)                                        \
	for (struct patron * (patron) = first_bounded(leaves, span, resource); (patron);        \
	     (patron) = span_is_of_group(span) ? find_bounded((patron)->parent, span, resource) \
					       : NULL)

static uint64_t minutes_in(double seconds)
{
	return seconds < (double)(NO_LIMIT / 2) ? (uint64_t)(seconds / 60) : NO_LIMIT / 2;
}

/* In the limit's unit. A job with no time limit wants more minutes than any limit has. */
static uint64_t find_wanted(const struct check *check, const struct rule *rule, int resource)
{
	const struct job *job = check->job;
	double amount = (double)check->amounts.of[resource];

	if (rule->span == SPAN(GROUP_SUBMITS) || rule->span == SPAN(USER_SUBMITS))
		return check->count;
	if (rule->span != SPAN(JOB_SPENDS) && rule->span != SPAN(GROUP_SPENDS))
		return check->amounts.of[resource];
	if (rule->stage == WHILE_RUNNING)
		return minutes_in(
			amount * (double)job_run_time(job, check->core->now.wall) / SECOND + 59);
	if (job->time_limit == DURATION_UNLIMITED && amount > 0)
		return NO_LIMIT / 2;
	if (rule->span == SPAN(GROUP_SPENDS))
		amount *= job_usage_factor(check->core, job);
	return minutes_in(amount * job->time_limit + 59);
}

static uint64_t find_used(const struct check *check, const struct rule *rule,
			  const struct patron *patron, int resource)
{
	const struct spending *spending = &patron->spending;
	double now = (double)check->core->now.wall / SECOND;

	if (rule->test == ALONE)
		return 0;
	if (rule->span == SPAN(GROUP_SUBMITS) || rule->span == SPAN(USER_SUBMITS))
		return patron->submitted;
	if (rule->test == ON_TOP)
		return patron->held.of[resource];
	double promised = is_enforced(check->core, ENFORCE_SAFETY)
				  ? MAX(spending->due[resource] - spending->rate[resource] * now, 0)
				  : 0;

	return minutes_in(patron_spent(check->core, patron, resource) + promised);
}

/* Under `safe` a group's time is a bar to starting, and so never a cause to end a job. */
static bool is_over(const struct check *check, const struct rule *rule, const struct breach *breach)
{
	if (rule->test != USED_UP)
		return breach->wanted && breach->used + breach->wanted > breach->limit;
	if (!check->amounts.of[breach->resource])
		return false;
	if (!is_enforced(check->core, ENFORCE_SAFETY))
		return breach->used >= breach->limit;
	return rule->stage == AT_SCHEDULING && breach->used + breach->wanted > breach->limit;
}

struct breach limits_check(const struct core *core, const struct job *job,
			   enum stage_of_check stage, uint32_t count)
{
	if (!is_enforced(core, ENFORCE_LIMITS))
		return (struct breach){0};
	const struct check check = {core, job, job_find_leaves(core, job), job_amounts(job), count};

	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		for (int resource = 0; rule->stage == stage && resource < RESOURCE_COUNT;
		     resource++) {
			if (!(rule->resources & 1u << resource))
				continue;
			FOR_EACH_BOUNDED(patron, &check.leaves, rule->span, resource) {
				const struct breach breach = {
					rule->outcome,
					rule->reason,
					patron,
					rule->span,
					resource,
					.limit = patron->limits[rule->span][resource],
					.used = find_used(&check, rule, patron, resource),
					.wanted = find_wanted(&check, rule, resource),
				};

				if (is_over(&check, rule, &breach))
					return breach;
			}
		}
	}
	return (struct breach){0};
}

char *breach_explain(const struct breach *breach)
{
	Yh__Limit__Span span = breach->span;
	AUTO_FREE char *name = attribute_name_limit(span, breach->resource,
						    breach->patron->key->kind == KIND(QOS));
	AUTO_FREE char *whose = patron_describe(breach->patron);
	AUTO_FREE char *limit = limit_format(breach->limit, span, breach->resource);
	AUTO_FREE char *used = limit_format(breach->used, span, breach->resource);
	AUTO_FREE char *wanted = breach->wanted >= NO_LIMIT / 2
					 ? xstrdup("an unlimited time")
					 : limit_format(breach->wanted, span, breach->resource);

	if (span == SPAN(GROUP_SPENDS) && breach->used >= breach->limit)
		return xasprintf("%s of %s is %s, and its jobs have used %s", name, whose, limit,
				 used);
	if (!breach->used)
		return xasprintf("%s of %s is %s, and this job %s %s", name, whose, limit,
				 breach->outcome == OUTCOME_TIME_OUT ? "has used" : "needs",
				 wanted);
	return xasprintf("%s of %s is %s; its other jobs have %s, and this one needs %s", name,
			 whose, limit, used, wanted);
}

static uint64_t least_limit(const struct leaves *leaves, Yh__Limit__Span span, int resource)
{
	uint64_t least = NO_LIMIT;

	FOR_EACH_BOUNDED(patron, leaves, span, resource)
		least = MIN(least, patron->limits[span][resource]);
	return least;
}

static uint64_t most_held(const struct leaves *leaves, int resource)
{
	return MIN(MIN(least_limit(leaves, SPAN(GROUP_HOLDS), resource),
		       least_limit(leaves, SPAN(JOB_HOLDS), resource)),
		   least_limit(leaves, SPAN(USER_HOLDS), resource));
}

void limits_trim(const struct core *core, struct job *job)
{
	if (!is_enforced(core, ENFORCE_LIMITS))
		return;
	const Yh__Demand *demand = job->request->demand;
	struct leaves leaves = job_find_leaves(core, job);
	struct amounts amounts = job_amounts(job);
	struct need *need = &job->need;
	uint64_t nodes = most_held(&leaves, RESOURCE(NODES)), seconds = job->time_limit;

	if (!need->tasks) /* so that its CPUs grow with its nodes */
		nodes = MIN(nodes,
			    most_held(&leaves, RESOURCE(CPUS)) /
				    MAX(howmany(job->cpu_count, MAX(job->node_count, 1)), 1));
	need->max_nodes = MAX(MIN(need->max_nodes, nodes), MAX(need->min_nodes, job->node_count));
	for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
		uint64_t minutes = least_limit(&leaves, SPAN(JOB_SPENDS), resource);

		if (minutes != NO_LIMIT && amounts.of[resource])
			seconds = MIN(seconds, MAX(minutes * 60 / amounts.of[resource], 1));
	}
	if (!demand->has_time_limit || demand->least_time)
		job->time_limit = MAX(seconds, demand->least_time);
}

int64_t limits_next_breach(const struct core *core, const struct job *job)
{
	if (!is_enforced(core, ENFORCE_LIMITS) || job->state != YH__JOB_STATE__JOB_RUNNING)
		return NEVER;
	struct leaves leaves = job_find_leaves(core, job);
	struct amounts amounts = job_amounts(job);
	double ran = (double)job_run_time(job, core->now.wall) / SECOND, left = INT32_MAX;

	for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
		uint64_t own = least_limit(&leaves, SPAN(JOB_SPENDS), resource);

		if (own != NO_LIMIT && amounts.of[resource] && resource != RESOURCE(JOBS))
			left = MIN(left, (double)own * 60 / (double)amounts.of[resource] - ran);
		FOR_EACH_BOUNDED(patron, &leaves, SPAN(GROUP_SPENDS), resource) {
			double room = (double)patron->limits[SPAN(GROUP_SPENDS)][resource] * 60 -
				      patron_spent(core, patron, resource);

			if (patron->spending.rate[resource] > 0 &&
			    !is_enforced(core, ENFORCE_SAFETY))
				left = MIN(left, room / patron->spending.rate[resource]);
		}
	}
	return left < INT32_MAX ? core->now.wall + (int64_t)(MAX(left, 1) * SECOND) : NEVER;
}
