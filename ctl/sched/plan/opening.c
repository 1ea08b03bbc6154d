/* Turns the gaps that are open at one moment into nodes that a job can be fitted to. */
#include "ctl/sched/plan/plan.h"

struct worth opening_appraise(struct opening *opening, uint32_t kind, const struct portion *free)
{
	const struct bid *bid = opening->bid;
	int32_t cpus = free->of[PORTION_CPUS];
	struct memo *memo = &opening->memos[(kind * 5 + cpus) % ARRAY_SIZE(opening->memos)];

	if (!cpus ||
	    (bid->takes_whole_nodes && cpus < opening->plan->kinds[kind].whole.of[PORTION_CPUS]))
		return (struct worth){0};
	if (memo->kind == kind && portion_equals(&memo->free, free))
		return memo->worth;
	struct offer offer = bid->offer(bid->bidder, kind, free);
	uint32_t tasks = layout_capacity(bid->need, &offer);

	*memo = (struct memo){.kind = kind, .free = *free};
	if (tasks && tasks >= bid->least_tasks)
		memo->worth = (struct worth){1, tasks, offer.gpus};
	opening->plan->effort += 8;
	return memo->worth;
}

bool opening_suffices(const struct opening *opening, const struct worth *worth)
{
	const struct need *need = opening->bid->need;

	return worth->nodes >= MAX(need->min_nodes, 1) && worth->tasks >= need->tasks &&
	       worth->gpus >= need->gpus.total;
}

/* What ends soonest is of least use to others, and what begins last leaves the least before it. */
static int tightest_first(const void *left, const void *right, void *kinds)
{
	const struct slot *a = &(*(struct gap *const *)left)->slot;
	const struct slot *b = &(*(struct gap *const *)right)->slot;
	const struct node_kind *weighed = kinds;

	if (weighed && weighed[a->kind].weight != weighed[b->kind].weight)
		return weighed[a->kind].weight < weighed[b->kind].weight ? -1 : 1;
	if (a->during.until != b->during.until)
		return a->during.until < b->during.until ? -1 : 1;
	if (a->during.from != b->during.from)
		return a->during.from > b->during.from ? -1 : 1;
	if (a->portion.of[PORTION_CPUS] != b->portion.of[PORTION_CPUS])
		return a->portion.of[PORTION_CPUS] < b->portion.of[PORTION_CPUS] ? -1 : 1;
	return (a->kind > b->kind) - (a->kind < b->kind);
}

void opening_sort(struct opening *opening, bool minds_weights)
{
	struct plan *plan = opening->plan;

	qsort_r(plan->open, plan->open_count, sizeof(void *), tightest_first,
		minds_weights ? (void *)plan->kinds : NULL);
	plan->effort += plan->open_count * 2;
}

/* Returns whether the listed nodes now suffice. */
static bool list_node(struct opening *opening, const struct gap *gap, uint32_t node,
		      struct worth *sum)
{
	struct plan *plan = opening->plan;
	const struct bitmap *allowed = opening->bid->allowed;

	plan->effort++;
	if (plan->is_listed[node] || (allowed && !bitmap_test(allowed, node)))
		return false;
	if (gap_is_whole(plan, gap))
		plan->free[node] = gap->slot.portion;
	struct worth worth = opening_appraise(opening, gap->slot.kind, &plan->free[node]);

	if (!worth.nodes)
		return false;
	plan->is_listed[node] = true;
	plan->nodes[opening->vacancy.node_count++] = node;
	*sum = (struct worth){sum->nodes + 1, sum->tasks + worth.tasks, sum->gpus + worth.gpus};
	return opening_suffices(opening, sum);
}

void opening_list(struct opening *opening, bool is_thorough)
{
	struct plan *plan = opening->plan;
	struct worth sum = {0};

	opening_unlist(opening);
	for (size_t i = 0; i < plan->open_count; i++)
		GAP_FOR_EACH(node, plan->open[i])
			if (list_node(opening, plan->open[i], node, &sum) && !is_thorough)
				return;
}

/* The search has given a worth to each node that is free in parts, and to no other. */
void opening_unlist(struct opening *opening)
{
	struct plan *plan = opening->plan;

	while (opening->vacancy.node_count) {
		uint32_t node = plan->nodes[--opening->vacancy.node_count];

		plan->is_listed[node] = false;
		if (!plan->worths[node].nodes)
			plan->free[node] = (struct portion){0};
	}
}

void opening_close(struct opening *opening)
{
	struct plan *plan = opening->plan;

	opening_unlist(opening);
	for (size_t i = 0; i < plan->open_count; i++) {
		if (gap_is_whole(plan, plan->open[i]))
			continue;
		GAP_FOR_EACH(node, plan->open[i]) {
			plan->free[node] = (struct portion){0};
			plan->worths[node] = (struct worth){0};
		}
	}
	plan->open_count = 0;
}
