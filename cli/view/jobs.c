/* Jobs' states by name, the filter's options, and fetching and filtering. */
#include "cli/view/jobs.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text/nearest.h"
#include "base/text/number.h"
#include "wire/message.h"

enum { STATE_COMPLETING = YH__JOB_STATE__JOB_REQUEUED + 1, STATE_OTHER };
#define ACTIVE_STATES                                                          \
	(1u << YH__JOB_STATE__JOB_PENDING | 1u << YH__JOB_STATE__JOB_RUNNING | \
	 1u << YH__JOB_STATE__JOB_SUSPENDED | 1u << STATE_COMPLETING)

static const struct job_state_names states[] = {
	[YH__JOB_STATE__JOB_PENDING] = {"PD", "PENDING"},
	[YH__JOB_STATE__JOB_RUNNING] = {"R", "RUNNING"},
	[YH__JOB_STATE__JOB_COMPLETED] = {"CD", "COMPLETED"},
	[YH__JOB_STATE__JOB_FAILED] = {"F", "FAILED"},
	[YH__JOB_STATE__JOB_CANCELLED] = {"CA", "CANCELLED"},
	[YH__JOB_STATE__JOB_TIMEOUT] = {"TO", "TIMEOUT"},
	[YH__JOB_STATE__JOB_NODE_FAIL] = {"NF", "NODE_FAIL"},
	[YH__JOB_STATE__JOB_OUT_OF_MEMORY] = {"OOM", "OUT_OF_MEMORY"},
	[YH__JOB_STATE__JOB_SUSPENDED] = {"S", "SUSPENDED"},
	[YH__JOB_STATE__JOB_DEADLINE] = {"DL", "DEADLINE"},
	[YH__JOB_STATE__JOB_REQUEUED] = {"RQ", "REQUEUED"},
	[STATE_COMPLETING] = {"CG", "COMPLETING"},
	[STATE_OTHER] = {"?", "UNKNOWN"}, /* from a later release's controller */
	/* No job is ever in these, but scripts ask for them beside the others. */
	{"ST", "STOPPED"},
	{"CF", "CONFIGURING"},
	{"PR", "PREEMPTED"},
	{"BF", "BOOT_FAIL"},
	{"RS", "RESIZING"},
	{"RV", "REVOKED"},
	{"SE", "SPECIAL_EXIT"},
};

static unsigned state_of(const Yh__JobList__Job *job)
{
	if (job->completing)
		return STATE_COMPLETING;
	return (unsigned)job->state < STATE_COMPLETING ? (unsigned)job->state : STATE_OTHER;
}

const struct job_state_names *job_state_names(const Yh__JobList__Job *job)
{
	return &states[state_of(job)];
}

static int add_state(uint32_t *mask, const char *name, struct error *error)
{
	struct nearest nearest = {.typed = name};

	if (strcasecmp(name, "all") == 0) {
		*mask = UINT32_MAX;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		if (!strcasecmp(name, states[i].compact) || !strcasecmp(name, states[i].full)) {
			*mask |= 1u << i;
			return 0;
		}
		nearest_offer(&nearest, states[i].full);
	}
	return FAIL(error, EINVAL, "Invalid job state specified: %s; try %s", name,
		    nearest.best ?: "PD, R, CG, CD, F, CA, TO, NF or all");
}

static int add_states(void *field, const char *value, struct error *error)
{
	AUTO_STRINGS struct strings names = {0};
	int result = option_add_list(&names, value, error);

	for (size_t i = 0; result == 0 && i < names.count; i++)
		result = add_state(field, names.items[i], error);
	return result;
}

static int add_own_user(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	strings_add(field, xasprintf("%u", getuid()));
	return 0;
}

static const struct option_spec filter_options[] = {
	{"user", 'u', "USERS", "only the jobs of these names or uids",
	 SETS(option_add_list, struct job_filter, users), .aliases = {"users"}},
	{"me", 0, NULL, "only your own jobs", SETS(add_own_user, struct job_filter, users)},
	{"partition", 'p', "NAMES", "only jobs in these partitions",
	 SETS(option_add_list, struct job_filter, partitions), .aliases = {"partitions"}},
	{"name", 'n', "NAMES", "only jobs with these names",
	 SETS(option_add_list, struct job_filter, names), .aliases = {"jobname"}},
	{"states", 't', "STATES", "only jobs in these states, or 'all'",
	 SETS(add_states, struct job_filter, states), .aliases = {"state"}},
	{0},
};

const struct option_group job_filter_group = {"Choosing jobs", filter_options, OPTIONS_OBEYED};

void job_filter_release(struct job_filter *filter)
{
	strings_release(&filter->users);
	strings_release(&filter->partitions);
	strings_release(&filter->names);
}

bool job_filter_is_empty(const struct job_filter *filter)
{
	return !filter->users.count && !filter->partitions.count && !filter->names.count &&
	       !filter->states;
}

void job_filter_default_to_active(struct job_filter *filter)
{
	filter->states = filter->states ?: ACTIVE_STATES;
}

void job_view_release(struct job_view *view)
{
	free(view->rows);
	replies_release(&view->replies);
}

static void add_rows(struct job_view *view, const Yh__JobList *list)
{
	RESERVE(view->rows, view->capacity, view->count + list->n_jobs);
	for (size_t i = 0; i < list->n_jobs; i++)
		view->rows[view->count++] = (struct job_row){list->jobs[i], list->now};
}

int job_view_fetch(struct job_view *view, struct contact *contact, const struct rangeset *ids,
		   const struct job_filter *filter, struct error *error)
{
	AUTO_FREE uint32_t *wanted = xcalloc(rangeset_size(ids), sizeof(*wanted));
	Yh__ListJobs list = YH__LIST_JOBS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	RANGESET_FOR_EACH(id, ids)
		wanted[list.n_ids++] = id;
	list.ids = wanted;
	/* A job that is asked for by id and has ended must be told from one that is unknown. */
	MESSAGE_SET(&list, ended, list.n_ids || filter->states & ~ACTIVE_STATES);
	request.body_case = YH__REQUEST__BODY_LIST_JOBS;
	request.list_jobs = &list;

	int result = contact_fetch(contact, &request, YH__REPLY__BODY_JOBS, &view->replies, error);

	for (size_t i = 0; result == 0 && i < view->replies.count; i++)
		add_rows(view, view->replies.items[i]->jobs);
	return result;
}

bool job_filter_admits(const struct job_filter *filter, const char *user, uint32_t uid,
		       const char *partition, const char *name)
{
	const struct strings *users = &filter->users;
	char number[16];

	snprintf(number, sizeof(number), "%u", uid);
	return (!users->count || words_contain(users, user) || words_contain(users, number)) &&
	       (!filter->partitions.count || words_contain(&filter->partitions, partition)) &&
	       (!filter->names.count || words_contain(&filter->names, name));
}

bool job_filter_admits_running(const struct job_filter *filter)
{
	return !filter->states || filter->states & 1u << YH__JOB_STATE__JOB_RUNNING;
}

bool job_filter_knows_user(const char *user)
{
	uint64_t uid;

	return number_parse(user, 0, UINT32_MAX, &uid, NULL) == 0 || getpwnam(user);
}

static bool matches(const struct job_filter *filter, const Yh__JobList__Job *job)
{
	return (!filter->states || filter->states & 1u << state_of(job)) &&
	       job_filter_admits(filter, job->user, job->uid, job->partition, job->name);
}

/* NSS is asked last, since it may be slow. */
static bool user_exists(const struct job_view *view, const char *user)
{
	for (size_t i = 0; i < view->count; i++)
		if (strcmp(view->rows[i].job->user, user) == 0)
			return true;
	return job_filter_knows_user(user);
}

int job_view_filter(struct job_view *view, const struct job_filter *filter, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < filter->users.count; i++)
		if (!user_exists(view, filter->users.items[i]))
			return FAIL(error, EINVAL, "Invalid user: %s", filter->users.items[i]);
	for (size_t i = 0; i < view->count; i++)
		if (matches(filter, view->rows[i].job))
			view->rows[kept++] = view->rows[i];
	view->count = kept;
	return 0;
}
