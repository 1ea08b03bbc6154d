/* The list of jobs to be replayed. */
#include <ctype.h>
#include <stdio.h>

#include "cli/sim/sim.h"
#include "ctl/acct/registry/attributes.h"
#include "wire/message.h"

void workload_release(struct workload *workload)
{
	for (size_t i = 0; i < workload->count; i++)
		message_free(workload->jobs[i].annal);
	free(workload->jobs);
	registry_release(&workload->registry);
}

void workload_add(struct workload *workload, struct sim_job job)
{
	RESERVE(workload->jobs, workload->capacity, workload->count + 1);
	workload->jobs[workload->count++] = job;
}

static int earliest_first(const void *left, const void *right)
{
	const struct sim_job *a = left, *b = right;

	if (a->submitted != b->submitted)
		return a->submitted < b->submitted ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

void workload_sort(struct workload *workload)
{
	if (workload->count)
		qsort(workload->jobs, workload->count, sizeof(*workload->jobs), earliest_first);
}

static void add_association(struct registry *registry, Yh__Entity key, const char *parent)
{
	if (registry_find(registry, key))
		return;
	Yh__Entity *entity = message_copy(&key);

	entity_set_text(entity, "Parent", parent);
	registry_put(registry, entity);
}

void workload_make_up_accounts(struct workload *workload, const char *cluster)
{
	struct registry *registry = &workload->registry;
	AUTO_FREE char *name = xstrdup(cluster);
	char account[16], user[16];

	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	add_association(registry, KEY(ASSOCIATION, .cluster = name, .account = ROOT), NULL);
	for (const struct sim_job *job = workload->jobs; job < workload->jobs + workload->count;
	     job++) {
		snprintf(account, sizeof(account), "g%u", job->group);
		snprintf(user, sizeof(user), "u%u", job->user);
		add_association(registry, KEY(ASSOCIATION, .cluster = name, .account = account),
				ROOT);
		add_association(registry,
				KEY(ASSOCIATION, .cluster = name, .account = account, .user = user),
				NULL);
	}
}
