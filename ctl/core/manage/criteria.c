/* Choosing jobs by what they are, as yhcancel's filters do. */
#include <stdio.h>
#include <string.h>

#include "ctl/core/limits.h"
#include "ctl/core/manage/actions.h"
#include "ctl/core/support/text.h"

enum { MOST_WORDS = 1024 };

int criteria_check(const struct core *core, const Yh__JobCriteria *criteria, struct error *error)
{
	AUTO(bitmap) nodes = NULL;
	size_t words = criteria->n_users + criteria->n_partitions + criteria->n_names +
		       criteria->n_accounts + criteria->n_qos + criteria->n_reservations +
		       criteria->n_wckeys;

	if (words > MOST_WORDS)
		return FAIL(error, E2BIG, "The filters may have %d words between them", MOST_WORDS);
	if (!criteria->nodes)
		return 0;
	int result = text_check_length(criteria->nodes, LIMIT_NODE_LIST, "The list", error)
			     ?: conf_parse_nodes(core->conf, criteria->nodes, &nodes, error);

	if (result < 0)
		error_prefix(error, "Invalid node name specified");
	return result;
}

static bool admits(char *const *words, size_t count, const char *word)
{
	for (size_t i = 0; i < count; i++)
		if (text_equals(words[i], word))
			return true;
	return !count;
}

static bool admits_user(const Yh__JobCriteria *criteria, const Yh__Identity *identity)
{
	char uid[16];

	if (admits(criteria->users, criteria->n_users, identity->user))
		return true;
	snprintf(uid, sizeof(uid), "%u", identity->uid);
	return admits(criteria->users, criteria->n_users, uid);
}

static bool admits_partition(const Yh__JobCriteria *criteria, const struct job *job)
{
	AUTO_FREE char *names = xstrdup(job_partition(job));

	for (char *rest = names; rest;)
		if (admits(criteria->partitions, criteria->n_partitions, strsep(&rest, ",")))
			return true;
	return false;
}

static bool has_any(const struct claim *claim, const struct bitmap *nodes)
{
	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].state == SHARE_IN_USE &&
		    bitmap_test(nodes, claim->shares[i].node))
			return true;
	return false;
}

bool criteria_match(const Yh__JobCriteria *criteria, const struct bitmap *nodes,
		    const struct job *job)
{
	const Yh__Terms *terms = job_terms(job);

	return (!criteria->has_states || criteria->states & 1u << job->state) &&
	       admits_user(criteria, job->identity) &&
	       admits(criteria->names, criteria->n_names, job->request->demand->name) &&
	       admits(criteria->accounts, criteria->n_accounts, terms->account) &&
	       admits(criteria->qos, criteria->n_qos, terms->qos) &&
	       admits(criteria->reservations, criteria->n_reservations, terms->reservation) &&
	       admits(criteria->wckeys, criteria->n_wckeys, terms->wckey) &&
	       admits_partition(criteria, job) && (!nodes || has_any(&job->claim, nodes));
}
