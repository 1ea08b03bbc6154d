/* Says in plain words what a job waits for. */
#include "base/text/date.h"
#include "base/text/duration.h"
#include "ctl/core/advice/private.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/namesakes.h"
#include "ctl/core/job/span.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

/* Counting further would cost more than the number is worth. */
enum { MOST_COUNTED = 10000 };

struct inquiry {
	const struct core *core;
	const struct job *job;
	const char *viewer;
	Yh__Advice *advice;
};

static void add_fact(Yh__Advice *advice, char *text)
{
	advice->facts = xrealloc(advice->facts, (advice->n_facts + 1) * sizeof(char *));
	advice->facts[advice->n_facts++] = text;
}

#define SAY(inquiry, ...) add_fact((inquiry)->advice, xasprintf(__VA_ARGS__))

static void suggest_update(const struct inquiry *inquiry, const char *text, const char *setting)
{
	advice_suggest(
		inquiry->advice, xstrdup(text),
		xasprintf("yhcontrol update JobId=%u %s", job_seniority(inquiry->job), setting));
}

static void tell_of_hold(const struct inquiry *inquiry)
{
	const struct job *job = inquiry->job;
	bool is_own = job->hold == YH__STORE__HOLD__HELD_BY_USER;

	SAY(inquiry, "It is held by %s", is_own ? "its user" : "an administrator");
	if (job->why)
		SAY(inquiry, "%s", job->why);
	advice_suggest(inquiry->advice,
		       xasprintf("%s can release it", is_own ? "Its user" : "An administrator"),
		       xasprintf("yhcontrol release %u", job->id));
}

static void tell_of_condition(const struct inquiry *inquiry, const struct condition *condition)
{
	static const char *const events[] = {
		[YH__STORE__DEPENDENCY__KIND__AFTER] = "start",
		[YH__STORE__DEPENDENCY__KIND__AFTER_ANY] = "end",
		[YH__STORE__DEPENDENCY__KIND__AFTER_OK] = "succeed",
		[YH__STORE__DEPENDENCY__KIND__AFTER_NOT_OK] = "fail",
		[YH__STORE__DEPENDENCY__KIND__AFTER_CORRESPONDING] = "succeed, task by task",
	};
	bool is_singleton = condition->kind == YH__STORE__DEPENDENCY__KIND__SINGLETON;
	const struct job *target = is_singleton
					   ? namesakes_find_earlier(inquiry->core, inquiry->job)
					   : core_find_job(inquiry->core, condition->target);

	if (condition->standing == STANDING_MET) {
		if (condition->met_from > inquiry->core->now.wall)
			SAY(inquiry, "The delay after the start of job %u is not over",
			    condition->target);
	} else if (is_singleton) {
		if (target)
			SAY(inquiry, "Job %u has the same name, and has to end first", target->id);
	} else if (condition->standing == STANDING_FAILED) {
		SAY(inquiry, "Job %u had to %s, and did not", condition->target,
		    events[condition->kind]);
	} else {
		SAY(inquiry, "Job %u has yet to %s%s", condition->target, events[condition->kind],
		    target && target->state == YH__JOB_STATE__JOB_PENDING ? ", and waits too" : "");
	}
}

static void tell_of_dependency(const struct inquiry *inquiry)
{
	const struct dependency *dependency = inquiry->job->dependency;

	if (inquiry->job->reason == YH__STORE__REASON__DEPENDENCY_NEVER_SATISFIED)
		SAY(inquiry, "It will never start, since its dependency can no longer be met");
	else
		SAY(inquiry, "It waits for %s",
		    dependency->needs_all ? "its dependency" : "any one of its dependencies");
	for (uint32_t i = 0; i < dependency->count; i++)
		tell_of_condition(inquiry, &dependency->conditions[i]);
	suggest_update(inquiry, "It would queue without the dependency", "Dependency=");
}

static void tell_of_begin(const struct inquiry *inquiry)
{
	int64_t left = job_terms(inquiry->job)->begin - inquiry->core->now.wall;
	char text[DURATION_TEXT_SIZE];

	SAY(inquiry, "It may not begin for another %s",
	    duration_format(howmany(MAX(left, 0), SECOND), text));
	suggest_update(inquiry, "It would queue at once with no time to begin", "StartTime=now");
}

static void tell_of_reservation(const struct inquiry *inquiry)
{
	const struct reservation *own = job_reservation(inquiry->core, inquiry->job);
	const char *name = job_terms(inquiry->job)->reservation;
	char date[DATE_TEXT_SIZE];

	if (own)
		SAY(inquiry, "It waits for reservation %s, which begins at %s", name,
		    date_format(own->current.from / SECOND, date));
	else
		SAY(inquiry, "Its reservation %s has ended or been deleted", name);
	suggest_update(inquiry, "It would queue at once without the reservation",
		       "ReservationName=");
}

static bool awaits_reservation(const struct core *core, const struct job *job)
{
	const struct reservation *own = job_reservation(core, job);

	return job_terms(job)->reservation && !(own && own->is_active);
}

static void tell_of_throttle(const struct inquiry *inquiry)
{
	uint32_t throttle = inquiry->job->part->array->throttle;

	SAY(inquiry, "It waits for a task of its array to end, since only %u may run at once",
	    throttle);
	suggest_update(inquiry, "More would start without that limit", "ArrayTaskThrottle=0");
}

static void tell_of_licenses(const struct inquiry *inquiry, const struct ticket *ticket)
{
	const struct core *core = inquiry->core;
	struct license_want want;

	if (!ticket_lacks_license(core, ticket, &want))
		return;
	const struct license_count *license = &core->licenses.items[want.license];
	uint32_t spare = licenses_free(core, ticket->job, want.license);

	SAY(inquiry, "It needs %u of %s; the cluster has %u, and %u %s free%s", want.count,
	    license->name, license->count, spare, spare == 1 ? "is" : "are",
	    spare < want.count ? "" : " but kept for a job ahead of it");
}

static void tell_of_rivals(const struct inquiry *inquiry, const struct ticket *ticket,
			   const struct ticket *first)
{
	uint32_t ahead = 0;

	for (struct ticket *rival = (struct ticket *)first;
	     rival && rival->job->id != ticket->job->id && ticket_precedes(rival, ticket) &&
	     ahead < MOST_COUNTED;
	     rival = ticket_next(rival))
		ahead += job_size(rival->job);
	SAY(inquiry,
	    "In partition %s, %s%u job%s ahead of it; the first is job %u of %s, which needs %u "
	    "node%s",
	    ticket->queue->partition->name, ahead >= MOST_COUNTED ? "at least " : "", ahead,
	    ahead == 1 ? " is" : "s are", first->job->id,
	    policy_shows_job(inquiry->core, inquiry->viewer, first->job)
		    ? first->job->identity->user
		    : "another user",
	    first->job->node_count, plural(first->job->node_count));
}

/* The running jobs on any of those nodes, and how many of the nodes are in service and idle. */
static uint32_t survey(const struct core *core, const struct bitmap *nodes, struct rangeset *jobs)
{
	uint32_t idle = 0;

	LIST_FOR_EACH(struct job, job, &core->running, item)
		for (uint32_t i = 0; i < job->claim.count; i++)
			if (bitmap_test(nodes, job->claim.shares[i].node)) {
				rangeset_add(jobs, job->id);
				break;
			}
	BITMAP_FOR_EACH(index, nodes) {
		const struct node *node = &core->nodes[index];

		idle += node_is_expected(node) && !node->running.users && !node->completing.users;
	}
	return idle;
}

static void tell_of_nodes(const struct inquiry *inquiry, const struct job *part)
{
	AUTO(bitmap) suitable = job_suitable_nodes(inquiry->core, part);
	AUTO_RANGESET struct rangeset holders = {0};
	uint32_t idle = survey(inquiry->core, suitable, &holders), count = bitmap_count(suitable);
	AUTO_FREE char *names = holders.count ? text_name_jobs(&holders) : NULL;

	SAY(inquiry,
	    "In partition %s it needs %u CPU%s on %u node%s; %u node%s would suit it, %u of them "
	    "idle%s%s",
	    part->queue->partition->name, part->cpu_count, plural(part->cpu_count),
	    part->node_count, plural(part->node_count), count, plural(count), idle,
	    names ? ", and the others are in use by " : "", names ?: "");
}

static void tell_of_liens(const struct inquiry *inquiry, const struct ticket *ticket)
{
	const struct core *core = inquiry->core;

	FOR_EACH_QUEUE(queue, core)
		if (queue_has_lien_against(queue, ticket))
			SAY(inquiry, "Nodes are being kept for job %u, ahead of it in partition %s",
			    queue->blocker->job->id, queue->partition->name);
}

static void tell_of_queue(const struct inquiry *inquiry, struct job *trial,
			  const struct ticket *ticket)
{
	const struct ticket *rival = trial_find_rival(ticket);
	AUTO_FREE char *stranding = NULL;

	job_adapt(inquiry->core, trial, ticket->queue);
	ticket_judge(inquiry->core, ticket, &stranding);
	if (stranding) {
		SAY(inquiry, "%s", stranding);
		return;
	}
	if (rival)
		tell_of_rivals(inquiry, ticket, rival);
	for (uint32_t i = 0; i < job_component_count(trial); i++)
		if (job_component(trial, i)->queue == ticket->queue)
			tell_of_nodes(inquiry, job_component(trial, i));
	tell_of_liens(inquiry, ticket);
}

static const char *sum_up(Yh__Store__Reason reason)
{
	switch (reason) {
	case YH__STORE__REASON__RESOURCES:
		return "It is next in line, and waits for running jobs to end";
	case YH__STORE__REASON__LICENSES:
		return "It waits for licences";
	case YH__STORE__REASON__RESERVATION:
		return "It waits for nodes that are reserved";
	case YH__STORE__REASON__REQ_NODE_NOT_AVAIL:
		return "It waits for nodes to come back into service";
	case YH__STORE__REASON__PARTITION_DOWN:
	case YH__STORE__REASON__PARTITION_INACTIVE:
		return "It waits for an administrator to open its partition";
	case YH__STORE__REASON__PARTITION_NODE_LIMIT:
	case YH__STORE__REASON__PARTITION_TIME_LIMIT:
		return "It cannot start while it is over a limit of its partition";
	default:
		return "It waits for its turn";
	}
}

static void tell_of_turn(const struct inquiry *inquiry, const struct user *owner)
{
	const struct job *job = inquiry->job;
	AUTO(job) trial = trial_create(inquiry->core, job, job->request);

	SAY(inquiry, "%s", sum_up(job->reason));
	if (!trial)
		return;
	tell_of_licenses(inquiry, trial->tickets);
	for (uint32_t i = 0; i < trial->ticket_count; i++)
		tell_of_queue(inquiry, trial, &trial->tickets[i]);
	if (job_switch_patience(inquiry->core, job) > inquiry->core->now.wall)
		SAY(inquiry, "For another %s it takes only nodes under at most %u switch%s",
		    duration_format(
			    (job_switch_patience(inquiry->core, job) - inquiry->core->now.wall) /
				    SECOND,
			    (char[DURATION_TEXT_SIZE]){0}),
		    job->request->demand->switches,
		    job->request->demand->switches == 1 ? "" : "es");
	inquiry->advice->forecast = job_forecast(inquiry->core, job);
	advice_try_changes(inquiry->advice, inquiry->core, job, owner);
}

static void tell_of_limit(const struct inquiry *inquiry)
{
	struct breach breach = limits_check(inquiry->core, inquiry->job, AT_SCHEDULING, 0);

	if (!breach.outcome) {
		SAY(inquiry, "It waits for room under a limit of its account or QOS");
		return;
	}
	AUTO_FREE char *cause = breach_explain(&breach);

	SAY(inquiry, "It waits for a limit: %s", cause);
	SAY(inquiry, "%s",
	    breach.span == SPAN(GROUP_SPENDS)
		    ? "It can start once that use has decayed or been reset, or the limit is raised"
		    : "It can start once enough of those jobs have ended, or the limit is raised");
}

static void tell_of_waiting(const struct inquiry *inquiry, const struct user *owner)
{
	const struct job *job = inquiry->job;

	if (job->hold)
		tell_of_hold(inquiry);
	else if (job->dependency)
		tell_of_dependency(inquiry);
	else if (job_terms(job)->begin > inquiry->core->now.wall)
		tell_of_begin(inquiry);
	else if (awaits_reservation(inquiry->core, job))
		tell_of_reservation(inquiry);
	else if (job->reason == YH__STORE__REASON__CLEANING)
		SAY(inquiry, "It waits for its earlier run to leave its nodes");
	else if (job_is_throttled(job))
		tell_of_throttle(inquiry);
	else if (job->reason == YH__STORE__REASON__ASSOCIATION_JOB_LIMIT ||
		 job->reason == YH__STORE__REASON__ASSOCIATION_RESOURCE_LIMIT)
		tell_of_limit(inquiry);
	else
		tell_of_turn(inquiry, owner);
}

static char *label(const struct job *job)
{
	if (!job->part)
		return xasprintf("%u", job->id);
	AUTO_FREE char *tasks = rangeset_format(&job->part->tasks);

	return xasprintf(job_size(job) > 1 ? "%u_[%s]" : "%u_%s", job->part->array->id, tasks);
}

Yh__Advice *job_advise(const struct core *core, const struct job *job, const struct user *owner,
		       const char *viewer)
{
	const struct inquiry inquiry = {core, job, viewer, NEW(Yh__Advice)};

	yh__advice__init(inquiry.advice);
	inquiry.advice->job = label(job);
	inquiry.advice->reason = xstrdup(reason_name(job->reason));
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		tell_of_waiting(&inquiry, owner);
	else if (job->state == YH__JOB_STATE__JOB_SUSPENDED && job_course(job)->is_displaced)
		SAY(&inquiry, "It has made way for job %u, and resumes once its CPUs are free",
		    job_course(job)->preemptor);
	else if (job->state == YH__JOB_STATE__JOB_SUSPENDED)
		SAY(&inquiry, "It is suspended, until an administrator resumes it");
	else if (job_is_preparing(job))
		SAY(&inquiry, "It has %s, and waits for %s", job->claim.nodes,
		    job_course(job)->awaits_nodes ? "nodes to power up" : "PrologSlurmctld to end");
	else if (job->state == YH__JOB_STATE__JOB_RUNNING)
		SAY(&inquiry, "It waits for nothing: it is running on %s", job->claim.nodes);
	else
		SAY(&inquiry, "It %s%s", job->why ?: "has ended",
		    job->concluded ? "" : ", and has yet to leave its nodes");
	return inquiry.advice;
}
