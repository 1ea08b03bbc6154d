/* From yhacct's filters to a Recall. The rarer ones are applied here, to what comes back. */
#include "cli/acct/wanted.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text/duration.h"
#include "base/text/number.h"
#include "cli/job/id.h"
#include "cli/job/names.h"
#include "cli/view/job_states.h"
#include "wire/message.h"

static int add_job(struct wanted_jobs *jobs, char *text, struct error *error)
{
	char *dot = strrchr(text, '.');
	AUTO_FREE char *step = dot ? xasprintf("1%s", dot) : NULL;
	struct wanted_job job = {0};
	struct job_id id = {0};

	if (step && job_id_parse_with_step(step, &id, NULL) < 0)
		return FAIL(error, EINVAL, "Invalid job id: %.64s", text);
	if (dot)
		*dot = '\0';
	int result = job_name_parse(text, &job.name, error);

	if (result < 0)
		return result;
	job.has_step = id.has_step;
	job.step = id.step;
	RESERVE(jobs->items, jobs->capacity, jobs->count + 1);
	jobs->items[jobs->count++] = job;
	return 0;
}

int wanted_add_jobs(void *field, const char *value, struct error *error)
{
	const struct wanted_jobs *jobs = field;
	int result = 0;

	while (result == 0 && *value) {
		size_t length = job_names_measure(value);
		AUTO_FREE char *item = xstrndup(value, length);

		result = length ? add_job(field, item, error) : 0;
		value += length + (value[length] == ',');
	}
	return result ?: jobs->count ? 0 : FAIL(error, EINVAL, "the list is empty");
}

static int set_bounds(void *field, const char *value, struct error *error)
{
	struct bounds *bounds = field;
	AUTO_FREE char *least = xstrndup(value, strcspn(value, "-"));
	const char *most = strchr(value, '-');

	return number_parse(least, 1, UINT32_MAX, &bounds->least, error)
		       ?: number_parse(most ? most + 1 : least, bounds->least, UINT32_MAX,
				       &bounds->most, error);
}

static int set_duration(void *field, const char *value, struct error *error)
{
	uint32_t seconds = 0;
	int result = duration_parse(value, &seconds, error);

	*(uint64_t *)field = seconds;
	return result;
}

#define FIELD(setter, member) SETS(setter, struct wanted, member)

static const struct option_spec options[] = {
	{"jobs", 'j', "LIST", "only these, as JOB[_TASKS][.STEP],..., whoever's and whenever",
	 FIELD(wanted_add_jobs, jobs)},
	{"starttime", 'S', "TIME", "only jobs that had not ended by then; midnight by default",
	 FIELD(option_set_past_moment, from)},
	{"endtime", 'E', "TIME", "only jobs that had been submitted by then",
	 FIELD(option_set_past_moment, until)},
	{"state", 's', "STATES", "only jobs that are in these states, or were between those times",
	 FIELD(job_states_parse, states)},
	{"allusers", 'a', NULL, "everyone's jobs, and not only yours",
	 FIELD(option_set_flag, all_users)},
	{"user", 'u', "USERS", "the jobs of these names or uids", FIELD(option_add_list, users),
	 .aliases = {"uid", "users"}},
	{"group", 'g', "GROUPS", "only jobs of these groups or gids",
	 FIELD(option_add_list, groups), .aliases = {"gid"}},
	{"accounts", 'A', "NAMES", "only jobs on these accounts", FIELD(option_add_list, accounts)},
	{"partition", 'r', "NAMES", "only jobs in these partitions",
	 FIELD(option_add_list, partitions)},
	{"qos", 'q', "NAMES", "only jobs with these QOS", FIELD(option_add_list, qos)},
	{"wckeys", 'W', "KEYS", "only jobs with these workload keys",
	 FIELD(option_add_list, wckeys)},
	{"name", 0, "NAMES", "only jobs with these names", FIELD(option_add_list, names)},
	{"nodelist", 'N', "NODES", "only jobs that had any of these nodes",
	 FIELD(option_set_text, nodes)},
	{"nnodes", 'i', "MIN[-MAX]", "only jobs with so many nodes", FIELD(set_bounds, node_count)},
	{"ncpus", 'I', "MIN[-MAX]", "only jobs with so many CPUs", FIELD(set_bounds, cpu_count)},
	{"timelimit-min", 'k', "TIME", "only jobs with this time limit, or with -K at least this",
	 FIELD(set_duration, time_limit.least)},
	{"timelimit-max", 'K', "TIME", "only jobs with at most this time limit",
	 FIELD(set_duration, time_limit.most)},
	{"reason", 'R', "REASONS", "only jobs with these reasons", FIELD(option_add_list, reasons)},
	{"constraints", 'C', "LIST", "only jobs that asked for these features",
	 FIELD(option_add_list, constraints)},
	{"clusters", 'M', "NAMES", "the jobs of these clusters of yhdbd's, or all",
	 FIELD(option_add_lower_list, clusters), .aliases = {"cluster"}},
	{"allclusters", 'L', NULL, "the same as -M all", FIELD(option_set_flag, all_clusters)},
	{0},
};

const struct option_group wanted_group = {"Choosing jobs", options, OPTIONS_OBEYED};

/* Each has the same name in the message. */
#define FOR_EACH_LIST(DO) \
	DO(clusters) DO(users) DO(accounts) DO(partitions) DO(names) DO(qos) DO(wckeys)

void wanted_release(struct wanted *wanted)
{
	while (wanted->jobs.count)
		message_free(wanted->jobs.items[--wanted->jobs.count].name);
	free(wanted->jobs.items);
#define RELEASE(list) strings_release(&wanted->list);
	FOR_EACH_LIST(RELEASE)
	RELEASE(groups) RELEASE(reasons) RELEASE(constraints)
}

/* History knows users by name, and a name need not be that of a user who still exists. */
static void name_users(struct wanted *wanted)
{
	AUTO_STRINGS struct strings given = wanted->users;

	wanted->users = (struct strings){0};
	if (wanted->all_users)
		return;
	if (!given.count && !wanted->jobs.count && getuid() != 0)
		strings_add(&given, xasprintf("%u", getuid()));
	for (size_t i = 0; i < given.count; i++) {
		uint64_t uid = 0;
		const struct passwd *entry =
			number_parse(given.items[i], 0, UINT32_MAX, &uid, NULL) == 0 ? getpwuid(uid)
										     : NULL;
		const char *name = entry ? entry->pw_name : given.items[i];

		if (!words_contain(&wanted->users, name))
			strings_add(&wanted->users, xstrdup(name));
	}
}

static int find_groups(const struct strings *names, uint32_t *gids, struct error *error)
{
	for (size_t i = 0; i < names->count; i++) {
		const struct group *entry = getgrnam(names->items[i]);
		uint64_t gid = entry ? entry->gr_gid : 0;

		if (!entry && number_parse(names->items[i], 0, UINT32_MAX, &gid, NULL) < 0)
			return FAIL(error, ENOENT, "Invalid group id: %.64s", names->items[i]);
		gids[i] = gid;
	}
	return 0;
}

/* A state that jobs pass through, with a start alone, asks about that one moment. */
static int settle_times(struct wanted *wanted, struct error *error)
{
	wanted->goes_by_present_state = wanted->states && !wanted->from && !wanted->until;
	if (wanted->states && !(wanted->states & ~JOB_STATES_ACTIVE) && !wanted->until)
		wanted->until = wanted->from;
	if (!wanted->from && !wanted->jobs.count)
		option_set_past_moment(&wanted->from, "today", NULL);
	if (wanted->until && wanted->until < wanted->from)
		return FAIL(error, EINVAL,
			    "the end time is before the start time, which is midnight without -S");
	return 0;
}

static int by_id(const void *left, const void *right)
{
	uint32_t a = ((const struct wanted_job *)left)->name->id;
	uint32_t b = ((const struct wanted_job *)right)->name->id;

	return (a > b) - (a < b);
}

static size_t list_ids(struct wanted_jobs *jobs, uint32_t *ids)
{
	size_t count = 0;

	if (jobs->count)
		qsort(jobs->items, jobs->count, sizeof(*jobs->items), by_id);
	for (size_t i = 0; i < jobs->count; i++)
		if (!count || ids[count - 1] != jobs->items[i].name->id)
			ids[count++] = jobs->items[i].name->id;
	return count;
}

int wanted_recall(struct wanted *wanted, struct contact *contact, bool with_steps,
		  struct recollection *recollection, struct error *error)
{
	AUTO_FREE uint32_t *ids = xcalloc(wanted->jobs.count + 1, sizeof(*ids));
	AUTO_FREE uint32_t *gids = xcalloc(wanted->groups.count + 1, sizeof(*gids));
	Yh__Recall request = YH__RECALL__INIT;
	int result = settle_times(wanted, error) ?: find_groups(&wanted->groups, gids, error);

	if (result < 0)
		return result;
	name_users(wanted);
	if (words_contain(&wanted->clusters, "all") || words_contain(&wanted->clusters, "-1")) {
		wanted->all_clusters = true;
		strings_release(&wanted->clusters);
	}
#define LEND(list) request.list = wanted->list.items, request.n_##list = wanted->list.count;
	FOR_EACH_LIST(LEND)
	request.jobs = ids;
	request.n_jobs = list_ids(&wanted->jobs, ids);
	request.groups = gids;
	request.n_groups = wanted->groups.count;
	request.nodes = (char *)wanted->nodes;
	request.has_until = wanted->until != 0;
	request.until = wanted->until + SECOND - 1;
	MESSAGE_SET(&request, from, wanted->from);
	MESSAGE_SET(&request, all_clusters, wanted->all_clusters);
	MESSAGE_SET(&request, states, wanted->states);
	MESSAGE_SET(&request, with_steps, with_steps);
	return inquire_history(contact, &request, recollection, error);
}

static bool is_within(struct bounds bounds, uint64_t value)
{
	return value >= bounds.least && value <= (bounds.most ?: bounds.least ?: UINT64_MAX);
}

bool wanted_admits(const struct wanted *wanted, const Yh__Annal__Job *job)
{
	for (size_t i = 0; i < wanted->constraints.count; i++)
		if (!strstr(job->demand->constraint ?: "", wanted->constraints.items[i]))
			return false;
	return (!wanted->goes_by_present_state ||
		(job->state < 32 && wanted->states & 1u << job->state)) &&
	       (!wanted->reasons.count || words_contain(&wanted->reasons, job->reason)) &&
	       is_within(wanted->node_count, job->node_count) &&
	       is_within(wanted->cpu_count, job->cpu_count) &&
	       is_within(wanted->time_limit, job->time_limit);
}

struct wanted_jobs wanted_find(const struct wanted *wanted, uint32_t id)
{
	const struct wanted_jobs *jobs = &wanted->jobs;
	const struct wanted_job key = {.name = &(Yh__JobName){.id = id}};
	struct wanted_job *first =
		jobs->count ? bsearch(&key, jobs->items, jobs->count, sizeof(key), by_id) : NULL;
	size_t count = 0;

	while (first && first > jobs->items && first[-1].name->id == id)
		first--;
	while (first && first + count < jobs->items + jobs->count && first[count].name->id == id)
		count++;
	return (struct wanted_jobs){.items = first, .count = count};
}
