/* Walks through the gaps in the order of time, adding up what they are worth to a job. */
#include "ctl/sched/plan/plan.h"

/* A judge that refuses again and again is asked ever more seldom after so many times. */
enum { PATIENCE = 16 };

struct search {
	struct opening opening;
	struct worth sum; /* of the open gaps */
	int64_t moment;
	uint32_t refusals, passes;
	bool is_accepted;
};

void plan_prepare(struct plan *plan, const struct node_kind *kinds, const uint32_t *kind_of,
		  uint32_t node_count)
{
	*plan = (struct plan){
		.kinds = kinds,
		.kind_of = kind_of,
		.free = xcalloc(node_count, sizeof(*plan->free)),
		.wanted = xcalloc(node_count, sizeof(*plan->wanted)),
		.worths = xcalloc(node_count, sizeof(*plan->worths)),
		.nodes = xcalloc(node_count, sizeof(*plan->nodes)),
		.is_listed = xcalloc(node_count, sizeof(*plan->is_listed)),
	};
}

void plan_release(struct plan *plan)
{
	gaps_release(&plan->gaps);
	free(plan->free);
	free(plan->wanted);
	free(plan->worths);
	free(plan->nodes);
	free(plan->is_listed);
	free(plan->open);
	*plan = (struct plan){0};
}

static void add_worth(struct worth *sum, struct worth worth, int64_t times)
{
	sum->nodes += times * worth.nodes;
	sum->tasks += times * worth.tasks;
	sum->gpus += times * worth.gpus;
}

/* A node's gaps are worth more together than apart, so each node's sum is kept. */
static void count_parts(struct search *search, const struct gap *gap, int sign)
{
	struct plan *plan = search->opening.plan;
	const struct bitmap *allowed = search->opening.bid->allowed;

	GAP_FOR_EACH(node, gap) {
		if (allowed && !bitmap_test(allowed, node))
			continue;
		add_worth(&search->sum, plan->worths[node], -1);
		portion_add(&plan->free[node], &gap->slot.portion, sign);
		plan->worths[node] =
			opening_appraise(&search->opening, gap->slot.kind, &plan->free[node]);
		add_worth(&search->sum, plan->worths[node], 1);
	}
	plan->effort += gap->node_count;
}

static void count_gap(struct search *search, const struct gap *gap, int sign)
{
	const struct bitmap *allowed = search->opening.bid->allowed;
	int64_t count = allowed ? 0 : gap->node_count;

	if (!gap_is_whole(search->opening.plan, gap)) {
		count_parts(search, gap, sign);
		return;
	}
	if (allowed) {
		GAP_FOR_EACH(node, gap)
			count += bitmap_test(allowed, node);
		search->opening.plan->effort += gap->node_count / 4;
	}
	add_worth(&search->sum,
		  opening_appraise(&search->opening, gap->slot.kind, &gap->slot.portion),
		  sign * count);
}

/* Drops those that end before a job would that started at that moment. */
static void close_gaps(struct search *search, int64_t moment)
{
	struct plan *plan = search->opening.plan;
	size_t kept = 0;

	for (size_t i = 0; i < plan->open_count; i++) {
		struct gap *gap = plan->open[i];

		if (gap->slot.during.until - search->opening.bid->length >= moment)
			plan->open[kept++] = gap;
		else
			count_gap(search, gap, -1);
	}
	plan->effort += plan->open_count / 4;
	plan->open_count = kept;
}

/* All gaps that begin by search.moment have been counted. */
static bool try_moment(struct search *search, bool is_last)
{
	struct opening *opening = &search->opening;

	if (!opening_suffices(opening, &search->sum))
		return false;
	close_gaps(search, search->moment);
	if (!opening_suffices(opening, &search->sum))
		return false;
	if (search->passes && !is_last) {
		search->passes--;
		return false;
	}
	opening->vacancy.start = search->moment;
	search->is_accepted = opening->bid->judge(opening->bid->bidder, opening);
	opening_unlist(opening);
	search->refusals++;
	search->passes = (1u << MIN(search->refusals / PATIENCE, 20)) - 1;
	return search->is_accepted;
}

static bool visit(void *owner, struct gap *gap)
{
	struct search *search = owner;
	struct opening *opening = &search->opening;
	struct plan *plan = opening->plan;
	const struct slot *slot = &gap->slot;

	plan->effort++;
	if (slot->during.from > opening->bid->latest)
		return true;
	if (slot->owner != opening->bid->owner ||
	    !opening_appraise(opening, slot->kind, &plan->kinds[slot->kind].whole).nodes)
		return false;
	if (slot->during.from > search->moment && try_moment(search, false))
		return true;
	search->moment = MAX(search->moment, slot->during.from);
	RESERVE(plan->open, plan->open_capacity, plan->open_count + 1);
	plan->open[plan->open_count++] = gap;
	count_gap(search, gap, 1);
	return false;
}

int64_t plan_search(struct plan *plan, const struct bid *bid)
{
	struct search search = {
		.opening = {plan, bid, .vacancy = {.free = plan->free, .nodes = plan->nodes}},
		.moment = bid->earliest,
	};

	if (bid->earliest > bid->latest)
		return NEVER;
	gaps_walk(&plan->gaps, bid->earliest, bid->length, visit, &search);
	if (!search.is_accepted)
		try_moment(&search, true);
	opening_close(&search.opening);
	return search.is_accepted ? search.moment : NEVER;
}
