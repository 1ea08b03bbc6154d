/* A tree whose key is a hash of user and name, followed by the job's seniority. */
#include "ctl/core/batch/namesakes.h"

#include <string.h>

#include "ctl/core/batch/array.h"

/* The parts of an array have the same key. */
static int compare(const struct namesake *a, const struct namesake *b)
{
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

RB_GENERATE_INTERNAL(namesakes, namesake, links, compare, UNUSED static) /* NOLINT */

static uint64_t key_of(const struct core *core, const struct job *job)
{
	uint64_t hash = index_mix(core->lease_salt ^ job->identity->uid);

	for (const char *letter = job->request->demand->name; *letter; letter++)
		hash = index_mix(hash ^ (uint8_t)*letter);
	return hash << 32 | job_seniority(job);
}

void namesakes_drop(struct core *core, struct job *job)
{
	if (job->namesake.key)
		RB_REMOVE(namesakes, &core->namesakes, &job->namesake);
	job->namesake.key = 0;
}

void namesakes_file(struct core *core, struct job *job)
{
	namesakes_drop(core, job);
	if (job->concluded)
		return;
	job->namesake.key = key_of(core, job);
	RB_INSERT(namesakes, &core->namesakes, &job->namesake);
}

static struct namesake *find_last_below(const struct core *core, uint64_t key)
{
	struct namesake *found = NULL;

	for (struct namesake *at = RB_ROOT(&core->namesakes); at;) {
		found = at->key < key ? at : found;
		at = at->key < key ? RB_RIGHT(at, links) : RB_LEFT(at, links);
	}
	return found;
}

struct job *namesakes_find_earlier(const struct core *core, const struct job *job)
{
	uint64_t key = key_of(core, job);

	for (struct namesake *at = find_last_below(core, key); at && at->key >> 32 == key >> 32;
	     at = RB_PREV(namesakes, NULL, at)) {
		struct job *other = CONTAINER_OF(at, struct job, namesake);

		if (!other->superseded && other->identity->uid == job->identity->uid &&
		    strcmp(other->request->demand->name, job->request->demand->name) == 0)
			return other;
	}
	return NULL;
}
