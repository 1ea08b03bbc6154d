/* From a filter's options to its message. */
#include "cli/view/job_filter.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/text/number.h"
#include "cli/view/job_states.h"
#include "wire/message.h"

static int add_own_user(void *field, const char *value UNUSED, struct error *error UNUSED)
{
	strings_add(field, xasprintf("%u", getuid()));
	return 0;
}

#define LISTS(member) SETS(option_add_list, struct job_filter, member), .topic = #member

static const struct option_spec filter_options[] = {
	{"user", 'u', "USERS", "only the jobs of these names or uids", LISTS(users),
	 .aliases = {"users"}},
	{"me", 0, NULL, "only your own jobs", SETS(add_own_user, struct job_filter, users),
	 .topic = "users"},
	{"partition", 'p', "NAMES", "only jobs in these partitions", LISTS(partitions),
	 .aliases = {"partitions"}},
	{"name", 'n', "NAMES", "only jobs with these names", LISTS(names), .aliases = {"jobname"}},
	{"states", 't', "STATES", "only jobs in these states, or 'all'",
	 SETS(job_states_parse, struct job_filter, states), .aliases = {"state"},
	 .topic = "states"},
	{"nodelist", 'w', "NODES", "only jobs that have any of these nodes",
	 SETS(option_set_text, struct job_filter, nodes), .aliases = {"nodes"}},
	{"account", 'A', "NAMES", "only jobs on these accounts", LISTS(accounts),
	 .aliases = {"accounts"}},
	{"qos", 'q', "NAMES", "only jobs with these qualities of service", LISTS(qos)},
	{"reservation", 'R', "NAMES", "only jobs in these reservations", LISTS(reservations)},
	{"licenses", 'L', "NAMES", "only jobs that ask for any of these licences", LISTS(licenses)},
	{"wckey", 0, "KEYS", "only jobs with these workload keys", LISTS(wckeys)},
	{0},
};

const struct option_group job_filter_group = {"Choosing jobs", filter_options, OPTIONS_OBEYED};

/* Each has the same name in the message. */
#define FOR_EACH_LIST(DO) \
	DO(users)         \
	DO(partitions) DO(names) DO(accounts) DO(qos) DO(wckeys) DO(reservations) DO(licenses)

void job_filter_release(struct job_filter *filter)
{
	job_names_release(&filter->jobs);
#define RELEASE(list) strings_release(&filter->list);
	FOR_EACH_LIST(RELEASE)
}

bool job_filter_is_empty(const struct job_filter *filter)
{
	size_t words = 0;

#define COUNT(list) words += filter->list.count;
	FOR_EACH_LIST(COUNT)
	return !words && !filter->nodes && !filter->states;
}

Yh__JobFilter job_filter_message(struct job_filter *filter)
{
	Yh__JobFilter message = YH__JOB_FILTER__INIT;

	job_names_merge(&filter->jobs);
	message.jobs = filter->jobs.items;
	message.n_jobs = filter->jobs.count;
#define LEND(list) message.list = filter->list.items, message.n_##list = filter->list.count;
	FOR_EACH_LIST(LEND)
	message.nodes = (char *)filter->nodes;
	MESSAGE_SET(&message, states, filter->states);
	MESSAGE_SET(&message, hide, filter->hide && !message.n_jobs && !message.n_partitions);
	return message;
}

int job_filter_check_users(const struct job_filter *filter, const char *seen, struct error *error)
{
	uint64_t uid;

	for (size_t i = 0; i < filter->users.count; i++) {
		const char *user = filter->users.items[i];

		if ((!seen || strcmp(user, seen) != 0) &&
		    number_parse(user, 0, UINT32_MAX, &uid, NULL) < 0 && !getpwnam(user))
			return FAIL(error, EINVAL, "Invalid user: %s", user);
	}
	return 0;
}
