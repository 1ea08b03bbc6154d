/* The filters of yhacct (manual, §16.1). */
#include "ctl/acct/history/filter.h"

#include <string.h>

#include "base/set/bitmap.h"

enum { MOST_WORDS = 10000, MOST_IDS = 100000 };

/* Later than any calendar, and early enough for a length to be added. */
#define END_OF_TIME (INT64_MAX / 4)

int history_filter_prepare(struct job_filter_of_history *filter, const Yh__Recall *request,
			   struct error *error)
{
	size_t words = request->n_clusters + request->n_users + request->n_groups +
		       request->n_accounts + request->n_partitions + request->n_names +
		       request->n_qos + request->n_wckeys;

	filter->request = request;
	filter->from = MAX(request->from, 0);
	filter->until = request->has_until ? MIN(request->until, END_OF_TIME) : END_OF_TIME;
	if (words > MOST_WORDS || request->n_jobs > MOST_IDS)
		return FAIL(error, E2BIG, "A query may name %d jobs, and have %d other words",
			    MOST_IDS, MOST_WORDS);
	int result = request->nodes ? hostlist_parse(request->nodes, &filter->nodes, error) : 0;

	if (filter->nodes)
		hostlist_sort_unique(filter->nodes);
	return result;
}

void history_filter_release(struct job_filter_of_history *filter)
{
	hostlist_destroy(filter->nodes);
}

static bool admits_part(char *const *words, size_t count, const char *text, size_t length)
{
	for (size_t i = 0; i < count; i++)
		if (strncmp(words[i], text, length) == 0 && !words[i][length])
			return true;
	return !count;
}

#define ADMITS(request, list, text) \
	admits_part((request)->list, (request)->n_##list, (text) ?: "", strlen((text) ?: ""))

static bool admits_partition(const Yh__Recall *request, const char *names)
{
	do {
		size_t length = strcspn(names, ",");

		if (admits_part(request->partitions, request->n_partitions, names, length))
			return true;
		names += length;
	} while (*names++);
	return false;
}

static bool admits_group(const Yh__Recall *request, uint32_t gid)
{
	for (size_t i = 0; i < request->n_groups; i++)
		if (request->groups[i] == gid)
			return true;
	return !request->n_groups;
}

static bool admits_nodes(const struct hostlist *wanted, const char *expression)
{
	AUTO(hostlist) nodes = NULL;

	if (!wanted || !expression || hostlist_parse(expression, &nodes, NULL) < 0)
		return !wanted;
	AUTO(bitmap) common = bitmap_create(hostlist_count(wanted));

	hostlist_mark(wanted, nodes, common);
	return bitmap_next(common, 0) >= 0;
}

/* The states in which it was at some time within the filter's. */
static uint32_t states_of(const struct job_filter_of_history *filter, const Yh__Annal__Job *job)
{
	int64_t ended = job->ended ?: UNFINISHED;
	uint32_t states = 0;

	if (job->submitted > filter->until || ended < filter->from)
		return 0;
	if ((job->started ?: ended) >= filter->from)
		states |= 1u << YH__JOB_STATE__JOB_PENDING;
	if (job->started && job->started <= filter->until)
		states |= 1u << YH__JOB_STATE__JOB_RUNNING;
	if (job->suspended && job->suspended <= filter->until)
		states |= 1u << YH__JOB_STATE__JOB_SUSPENDED;
	if (ended <= filter->until && job->state < 32)
		states |= 1u << job->state;
	return states;
}

bool history_filter_admits(const struct job_filter_of_history *filter, const Yh__Annal__Job *job)
{
	const Yh__Recall *request = filter->request;

	return states_of(filter, job) & (request->states ?: UINT32_MAX) &&
	       ADMITS(request, users, job->user) && ADMITS(request, accounts, job->account) &&
	       ADMITS(request, names, job->demand->name) && ADMITS(request, qos, job->qos) &&
	       ADMITS(request, wckeys, job->wckey) && admits_group(request, job->gid) &&
	       admits_partition(request, job->partition) && admits_nodes(filter->nodes, job->nodes);
}
