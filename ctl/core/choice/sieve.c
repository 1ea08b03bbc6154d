/* Holds jobs against a filter. Its lists are searched by halves, so a long one costs little. */
#include "ctl/core/choice/sieve.h"

#include <stdio.h>
#include <string.h>

#include "ctl/core/batch/split.h"
#include "ctl/core/choice/named.h"
#include "ctl/core/limits.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

struct words {
	char **items;
	size_t count;
};
#define WORDS(filter, field) ((struct words){(filter)->field, (filter)->n_##field})

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int sort_words(Yh__JobFilter *filter, struct error *error)
{
	const struct words lists[] = {
		WORDS(filter, users),	     WORDS(filter, partitions), WORDS(filter, names),
		WORDS(filter, accounts),     WORDS(filter, qos),	WORDS(filter, wckeys),
		WORDS(filter, reservations), WORDS(filter, licenses),
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (lists[i].count > LIMIT_FILTER_WORDS)
			return FAIL(error, E2BIG, "A filter lists %zu names, and the limit is %d",
				    lists[i].count, LIMIT_FILTER_WORDS);
		if (lists[i].count)
			qsort(lists[i].items, lists[i].count, sizeof(char *), compare_words);
	}
	return 0;
}

static int parse_nodes(struct sieve *sieve, const struct conf *conf, struct error *error)
{
	const char *text = sieve->filter->nodes;
	char name[HOST_NAME_SIZE];
	int result = text_check_length(text, LIMIT_NODE_LIST, "The list of nodes", error)
			     ?: hostlist_parse(text, &sieve->nodes, error);

	if (result < 0)
		return result;
	hostlist_sort_unique(sieve->nodes);
	for (uint32_t i = 0; i < hostlist_count(sieve->nodes); i++)
		if (conf_find_node(conf, hostlist_name(sieve->nodes, i, name)) < 0)
			return FAIL(error, EINVAL, "Invalid node name %s", name);
	return 0;
}

int sieve_prepare(struct sieve *sieve, const struct core *core, const Yh__JobFilter *filter,
		  struct error *error)
{
	int result = named_check(filter->jobs, filter->n_jobs, error);

	if (result < 0)
		return result;
	sieve->core = core;
	sieve->filter = message_copy(filter);
	result = sort_words(sieve->filter, error);
	return result == 0 && filter->nodes ? parse_nodes(sieve, core->conf, error) : result;
}

void sieve_release(struct sieve *sieve)
{
	message_free(sieve->filter);
	hostlist_destroy(sieve->nodes);
}

uint32_t sieve_find_named(const struct sieve *sieve, const struct core *core, struct rangeset *ids)
{
	uint32_t unknown = 0;

	for (size_t i = 0; i < sieve->filter->n_jobs; i++)
		unknown += jobs_find_named(core, sieve->filter->jobs[i], ids, NULL) < 0;
	return unknown;
}

static int compare_ids(const void *id, const void *name)
{
	uint32_t a = *(const uint32_t *)id, b = (*(Yh__JobName *const *)name)->id;

	return (a > b) - (a < b);
}

static const Yh__JobName *find_name(const Yh__JobFilter *filter, uint32_t id)
{
	Yh__JobName **found =
		bsearch(&id, filter->jobs, filter->n_jobs, sizeof(void *), compare_ids);

	return found ? *found : NULL;
}

/* The name that covers a job: its own id, or else its array's. */
static const Yh__JobName *find_covering(const Yh__JobFilter *filter, const struct job *job)
{
	const Yh__JobName *own = find_name(filter, job->id);

	if (own && !own->n_tasks)
		return own;
	return job->part ? find_name(filter, job->part->array->id) : NULL;
}

struct rangeset sieve_tasks(const struct sieve *sieve, const struct job *job)
{
	const Yh__JobName *name = sieve->filter->n_jobs ? find_covering(sieve->filter, job) : NULL;

	return name ? named_tasks(name) : (struct rangeset){0};
}

static bool admits_id(const Yh__JobFilter *filter, const struct job *job)
{
	if (!filter->n_jobs)
		return true;
	const Yh__JobName *name = find_covering(filter, job);
	struct rangeset tasks = name ? named_tasks(name) : (struct rangeset){0};

	return name && (!tasks.count || rangeset_overlaps(&tasks, &job->part->tasks));
}

static bool admits_word(struct words words, const char *word)
{
	return !words.count ||
	       (word && bsearch(&word, words.items, words.count, sizeof(char *), compare_words));
}

/* Of a list such as "work,debug", or "fluent:2,matlab*3" without the counts. */
static bool admits_any(struct words words, const char *list)
{
	char word[LIMIT_NAME + 1];

	for (; words.count && list && *list; list += *list == ',') {
		size_t length = MIN(strcspn(list, ",:*"), sizeof(word) - 1);

		*(char *)mempcpy(word, list, length) = '\0';
		if (admits_word(words, word))
			return true;
		list += strcspn(list, ",");
	}
	return !words.count;
}

static bool admits_user(struct words users, const struct job *job)
{
	char uid[16];

	if (!users.count || admits_word(users, job->identity->user))
		return true;
	snprintf(uid, sizeof(uid), "%u", job->identity->uid);
	return admits_word(users, uid);
}

static bool admits_terms(const Yh__JobFilter *filter, const Yh__Terms *terms)
{
	return admits_word(WORDS(filter, accounts), terms->account) &&
	       admits_word(WORDS(filter, qos), terms->qos) &&
	       admits_word(WORDS(filter, wckeys), terms->wckey) &&
	       admits_word(WORDS(filter, reservations), terms->reservation) &&
	       admits_any(WORDS(filter, licenses), terms->licenses);
}

static bool admits_nodes(const struct hostlist *wanted, const struct job *job)
{
	AUTO(hostlist) nodes = NULL;

	if (!wanted || !job->claim.nodes || hostlist_parse(job->claim.nodes, &nodes, NULL) < 0)
		return !wanted;
	AUTO(bitmap) common = bitmap_create(hostlist_count(wanted));

	hostlist_mark(wanted, nodes, common);
	return bitmap_next(common, 0) >= 0;
}

unsigned job_shown_state(const struct core *core, const struct job *job)
{
	if (job->state == YH__JOB_STATE__JOB_RUNNING && job_is_preparing(job))
		return YH__JOB_FLAG__JOB_CONFIGURING;
	if (state_has_ended(job->state) && job->claim.unreleased)
		for (uint32_t i = 0; i < job->claim.count; i++)
			if (share_is_completing(core, &job->claim.shares[i]))
				return YH__JOB_FLAG__JOB_COMPLETING;
	return job->state;
}

static bool admits_all_but_name(const struct sieve *sieve, const struct job *job, unsigned shown)
{
	const Yh__JobFilter *filter = sieve->filter;

	return (!filter->states || filter->states & 1u << shown) &&
	       !(filter->hide && job->queue && job->queue->partition->hidden) &&
	       admits_id(filter, job) && admits_user(WORDS(filter, users), job) &&
	       admits_any(WORDS(filter, partitions), job_partition(job)) &&
	       admits_terms(filter, job_terms(job)) && admits_nodes(sieve->nodes, job) &&
	       policy_shows_job(sieve->core, sieve->viewer, job);
}

bool sieve_admits_name(const struct sieve *sieve, const char *name)
{
	return admits_word(WORDS(sieve->filter, names), name);
}

bool sieve_admits(const struct sieve *sieve, const struct job *job, unsigned shown)
{
	return admits_all_but_name(sieve, job, shown) &&
	       sieve_admits_name(sieve, job->request->demand->name);
}

bool sieve_admits_steps(const struct sieve *sieve, const struct job *job)
{
	return admits_all_but_name(sieve, job, job->state);
}
