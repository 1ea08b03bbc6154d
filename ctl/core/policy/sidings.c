/*
 * Jobs that wait for a limit stand on a siding, in their queue's order: one for each patron, limit
 * and queue. When room is made, only as many are recalled as it would take, so the end of one of a
 * user's jobs costs one look at the next, however many wait.
 */
#include "ctl/core/batch/array.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/queue/queue.h"

enum { RECALLS_PER_TURN = 256 };

struct siding {
	struct patron *patron;
	Yh__Limit__Span span;
	Yh__Limit__Resource resource;
	const void *queue; /* only compared, since it may have gone */
	struct list jobs;
	bool is_stirred;
	struct list_item item, stirred_item;
};

static struct siding *find_siding(struct core *core, const struct breach *breach, const void *queue)
{
	LIST_FOR_EACH(struct siding, siding, &breach->patron->sidings, item)
		if (siding->span == breach->span && siding->resource == breach->resource &&
		    siding->queue == queue)
			return siding;
	struct siding *siding = NEW(struct siding);

	*siding = (struct siding){breach->patron, breach->span, breach->resource, .queue = queue};
	list_append(&breach->patron->sidings, &siding->item);
	core->policy->siding_count++;
	return siding;
}

static bool goes_before(const struct job *job, const struct list_item *item)
{
	const struct job *other = CONTAINER_OF(item, struct job, item);

	if (job_priority(job) != job_priority(other))
		return job_priority(job) > job_priority(other);
	return job_seniority(job) < job_seniority(other);
}

/* A job is nearly always the first, having been recalled, or else the last, being new. */
void limits_shunt(struct core *core, struct job *job, const struct breach *breach)
{
	struct list *jobs = &find_siding(core, breach, job->queue)->jobs;

	job_move(job, NULL);
	struct list_item *before =
		jobs->first && !goes_before(job, jobs->first) ? jobs->last : NULL;

	while (before && goes_before(job, before))
		before = before->previous;
	list_insert_after(jobs, before, &job->item);
	job->list = jobs;
}

static void stir(struct core *core, struct patron *patron)
{
	LIST_FOR_EACH(struct siding, siding, &patron->sidings, item) {
		if (!siding->is_stirred)
			list_append(&core->policy->stirred, &siding->stirred_item);
		siding->is_stirred = true;
	}
}

void limits_make_way(struct core *core, const struct leaves *leaves)
{
	for (int leaf = 0; leaf < LEAF_COUNT; leaf++)
		for (struct patron *patron = leaves->each[leaf]; patron; patron = patron->parent)
			stir(core, patron);
}

void limits_stir_all(struct core *core)
{
	FOR_EACH_PATRON(patron, core->policy)
		stir(core, patron);
}

static void dismantle(struct policy *policy, struct siding *siding)
{
	list_remove(&siding->patron->sidings, &siding->item);
	policy->siding_count--;
	free(siding);
}

/* Those that it recalls count as running meanwhile. Returns whether it has come to the end. */
static bool recall_some(struct core *core, struct siding *siding)
{
	uint64_t *held = &siding->patron->held.of[siding->resource], truly_held = *held;
	unsigned looks = 0;

	for (struct job *job;
	     looks < RECALLS_PER_TURN && (job = LIST_FIRST_OF(&siding->jobs, struct job, item));
	     looks++) {
		struct breach breach = limits_check(core, job, AT_SCHEDULING, 0);

		if ((breach.outcome == OUTCOME_WAIT || job->ticket_count > 1) &&
		    breach.patron == siding->patron && breach.span == siding->span &&
		    breach.resource == siding->resource)
			break;
		if (!breach.outcome)
			*held += job_amounts(job).of[siding->resource] * job_size(job);
		job_reconsider(core, job);
	}
	*held = truly_held;
	return looks < RECALLS_PER_TURN;
}

bool limits_recall(struct core *core)
{
	struct siding *siding = LIST_FIRST_OF(&core->policy->stirred, struct siding, stirred_item);

	if (!siding || !recall_some(core, siding))
		return siding;
	list_remove(&core->policy->stirred, &siding->stirred_item);
	siding->is_stirred = false;
	if (list_is_empty(&siding->jobs))
		dismantle(core->policy, siding);
	return true;
}

void sidings_release(struct policy *policy)
{
	FOR_EACH_PATRON(patron, policy)
		LIST_FOR_EACH(struct siding, siding, &patron->sidings, item)
			dismantle(policy, siding);
}
