/* Takes victims in the manual's order until a job would fit, and then spares all that it can. */
#include "ctl/core/claim.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/span.h"
#include "ctl/core/preempt/preempt.h"
#include "ctl/core/preempt/rules.h"
#include "ctl/core/queue/queue.h"

struct hunt {
	const struct core *core;
	const struct job *job;
	struct victims victims;
	size_t gone; /* so many of those are counted as free */
	struct vacancy vacancy;
	struct bitmap *withheld;
};

static void hunt_release(struct hunt *hunt)
{
	free(hunt->victims.items);
	free(hunt->vacancy.free);
	free(hunt->vacancy.nodes);
	bitmap_destroy(hunt->withheld);
}

static int least_valued_first(const void *left, const void *right)
{
	const struct victim *a = left, *b = right;

	if (a->standing != b->standing)
		return a->standing < b->standing ? -1 : 1;
	if (a->job->node_count != b->job->node_count)
		return a->job->node_count > b->job->node_count ? -1 : 1;
	return (a->job->id < b->job->id) - (a->job->id > b->job->id);
}

static bool is_leaving(const struct job *job)
{
	return job_grace_cutoff(job) != NEVER;
}

static bool touches(const struct job *job, const struct bitmap *nodes)
{
	for (uint32_t i = 0; i < job->claim.count; i++)
		if (bitmap_test(nodes, job->claim.shares[i].node))
			return true;
	return false;
}

static void list_candidates(struct core *core, const struct job *job, struct victims *victims)
{
	int64_t exemption = core->conf->scheduling.preempt_exemption * SECOND;

	LIST_FOR_EACH(struct job, other, &core->running, item) {
		if (other->state != YH__JOB_STATE__JOB_RUNNING || is_leaving(other) ||
		    job_is_preparing(other) || !job_may_preempt(core, job, other) ||
		    !touches(other, job->queue->partition->nodes))
			continue;
		bool is_suspended = victim_mode(core, other) == PREEMPT_SUSPEND;

		if (!is_suspended && other->started + exemption > core->now.wall) {
			core_retry_by(core, other->started + exemption);
			continue;
		}
		RESERVE(victims->items, victims->capacity, victims->count + 1);
		victims->items[victims->count++] =
			(struct victim){other, victim_standing(core, other), is_suspended};
	}
	if (victims->count)
		qsort(victims->items, victims->count, sizeof(*victims->items), least_valued_first);
}

static void count_victim(struct hunt *hunt, const struct victim *victim, int sign)
{
	const struct claim *claim = &victim->job->claim;

	for (const struct share *share = claim->shares; share < claim->shares + claim->count;
	     share++) {
		struct portion portion = share_portion(hunt->core, claim, share);

		if (victim->is_suspended)
			portion = (struct portion){{portion.of[PORTION_CPUS]}};
		portion_add(&hunt->vacancy.free[share->node], &portion, sign);
	}
}

/* What has been told to leave counts as free, or each look would find new victims. */
static void survey(struct hunt *hunt)
{
	const struct conf *conf = hunt->core->conf;

	hunt->vacancy.start = NEVER; /* so that nothing is ended for the sake of --switches */
	hunt->vacancy.free = xcalloc(conf->node_count, sizeof(struct portion));
	hunt->vacancy.nodes = xcalloc(conf->node_count, sizeof(uint32_t));
	for (uint32_t i = 0; i < conf->node_count; i++)
		hunt->vacancy.free[i] = portion_of_node(&conf->nodes[i], conf->consumable_memory);
	LIST_FOR_EACH(struct job, job, &hunt->core->running, item)
		if (!is_leaving(job))
			count_victim(hunt, &(struct victim){.job = job}, -1);
}

static void list_nodes_of(struct hunt *hunt, const struct job *job, struct bitmap *listed)
{
	for (uint32_t i = 0; i < job->claim.count; i++) {
		uint32_t node = job->claim.shares[i].node;

		if (!bitmap_test(listed, node))
			hunt->vacancy.nodes[hunt->vacancy.node_count++] = node;
		bitmap_set(listed, node);
	}
}

/* Nodes that cost no victim come first, and then those of the one that is needed in any case. */
static void list_nodes(struct hunt *hunt)
{
	const struct queue *queue = hunt->job->queue;
	AUTO(bitmap) listed = bitmap_create(hunt->core->conf->node_count);
	AUTO(bitmap) touched = bitmap_copy(listed);

	hunt->vacancy.node_count = 0;
	for (size_t i = 0; i < hunt->gone; i++)
		list_nodes_of(hunt, hunt->victims.items[i].job, touched);
	hunt->vacancy.node_count = 0;
	for (uint32_t i = 0; i < queue->node_count; i++)
		if (!bitmap_test(touched, queue->nodes[i]))
			hunt->vacancy.nodes[hunt->vacancy.node_count++] = queue->nodes[i];
	for (size_t i = 0; i < hunt->gone; i++)
		list_nodes_of(hunt, hunt->victims.items[(i ?: hunt->gone) - 1].job, listed);
}

static bool fits_without_the_first(struct hunt *hunt, size_t count, struct selection *selection)
{
	struct core confined = *hunt->core;

	while (hunt->gone < count)
		count_victim(hunt, &hunt->victims.items[hunt->gone++], 1);
	while (hunt->gone > count)
		count_victim(hunt, &hunt->victims.items[--hunt->gone], -1);
	list_nodes(hunt);
	confined.vacancy = &hunt->vacancy;
	/* A job with a range of sizes ends no other job in order to be larger. */
	struct job frugal = *hunt->job;

	frugal.need.wide = false;
	return job_fit_without(&confined, &frugal, OUTLOOK_PLANNED, hunt->withheld, selection);
}

static bool leaves_enough(const struct hunt *hunt, const struct job *victim,
			  const struct portion *wanted)
{
	for (uint32_t i = 0; i < victim->claim.count; i++) {
		uint32_t node = victim->claim.shares[i].node;
		struct portion had = portion_common(&wanted[node], &hunt->vacancy.free[node]);

		if (!portion_equals(&had, &wanted[node]))
			return false;
	}
	return true;
}

/* The most valued get the first chance to be spared. */
static void spare_the_needless(struct hunt *hunt, const struct selection *selection)
{
	AUTO_FREE struct portion *wanted = xcalloc(hunt->core->conf->node_count, sizeof(*wanted));
	struct victims *victims = &hunt->victims;

	job_measure_portions(hunt->core, hunt->job, selection, hunt->vacancy.free, wanted);
	for (size_t i = hunt->gone; i--;) {
		count_victim(hunt, &victims->items[i], -1);
		if (leaves_enough(hunt, victims->items[i].job, wanted))
			victims->items[i].job = NULL;
		else
			count_victim(hunt, &victims->items[i], 1);
	}
	victims->count = 0;
	for (size_t i = 0; i < hunt->gone; i++)
		if (victims->items[i].job)
			victims->items[victims->count++] = victims->items[i];
}

struct victims victims_choose(struct core *core, const struct ticket *ticket)
{
	__attribute__((cleanup(hunt_release))) struct hunt hunt = {core, .job = ticket->job};
	AUTO_SELECTION struct selection selection = {0};

	list_candidates(core, ticket->job, &hunt.victims);
	if (!hunt.victims.count)
		return (struct victims){0};
	hunt.withheld = ticket_withheld_nodes(core, ticket);
	survey(&hunt);
	size_t low = 0, high = hunt.victims.count;

	if (!fits_without_the_first(&hunt, high, &selection))
		return (struct victims){0};
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (fits_without_the_first(&hunt, middle, &selection))
			high = middle;
		else
			low = middle + 1;
	}
	fits_without_the_first(&hunt, high, &selection);
	spare_the_needless(&hunt, &selection);
	return (struct victims){TAKE(hunt.victims.items), hunt.victims.count, 0};
}
