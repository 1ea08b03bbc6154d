/* Fills quotas greedily, and finds neighbours with a sliding window. */
#include "ctl/sched/fit/pick.h"

/* What some candidates amount to. */
struct tally {
	const struct need *need;
	const struct constraint *constraint;
	int64_t nodes, required, room, gpus;
	int64_t served[CONSTRAINT_MOST_GROUPS];
};

static void tally_count(struct tally *tally, const struct candidate *candidate, int64_t sign)
{
	tally->nodes += sign;
	tally->required += sign * candidate->is_required;
	tally->room += sign * layout_capacity(tally->need, &candidate->offer);
	tally->gpus += sign * candidate->offer.gpus;
	for (uint32_t i = 0; i < tally->constraint->quota_count; i++)
		tally->served[i] += sign * (candidate->quotas >> i & 1);
}

static uint32_t unmet_quotas(const struct tally *tally)
{
	uint32_t unmet = 0;

	for (uint32_t i = 0; i < tally->constraint->quota_count; i++)
		unmet |= (tally->served[i] < constraint_quota(tally->constraint, i)) << i;
	return unmet;
}

/* Those that serve several quotas at once go first, so that few nodes are bound. */
static bool fill_quotas(struct selection *selection, const struct constraint *constraint,
			const struct candidate *candidates, size_t count)
{
	struct tally tally = {.need = &selection->need, .constraint = constraint};
	AUTO_FREE bool *is_bound = xcalloc(count, sizeof(*is_bound));

	for (int least = constraint->quota_count + 1; least > 0; least--) {
		for (size_t i = 0; i < count; i++) {
			int worth = __builtin_popcount(candidates[i].quotas & unmet_quotas(&tally));

			if (is_bound[i] || (!candidates[i].is_required && worth < least))
				continue;
			if (tally.nodes == selection->need.max_nodes)
				return false;
			is_bound[i] = true;
			tally_count(&tally, &candidates[i], 1);
			selection_require(selection, candidates[i].offer);
		}
	}
	for (size_t i = 0; i < count && !selection_is_settled(selection); i++)
		if (!is_bound[i])
			selection_offer(selection, candidates[i].offer);
	return !unmet_quotas(&tally) && selection_finish(selection);
}

static int roomiest_first(const void *left, const void *right, void *need)
{
	const struct candidate *a = left, *b = right;
	uint32_t first = a->is_required ? UINT32_MAX : layout_capacity(need, &a->offer);
	uint32_t second = b->is_required ? UINT32_MAX : layout_capacity(need, &b->offer);

	if (first != second)
		return first > second ? -1 : 1;
	return (a->offer.node > b->offer.node) - (a->offer.node < b->offer.node);
}

bool pick_by_quotas(struct selection *selection, const struct constraint *constraint,
		    struct candidate *candidates, size_t count)
{
	if (!count)
		return false;
	if (fill_quotas(selection, constraint, candidates, count))
		return true;
	/* The preferred nodes may have been too small for the tasks. */
	selection_reset(selection);
	qsort_r(candidates, count, sizeof(*candidates), roomiest_first, &selection->need);
	return fill_quotas(selection, constraint, candidates, count);
}

static bool suffices(const struct tally *tally, int64_t required)
{
	const struct need *need = tally->need;

	return tally->nodes >= need->min_nodes && tally->required == required &&
	       tally->room >= need->tasks && tally->gpus >= need->gpus.total &&
	       !unmet_quotas(tally);
}

/* Drops candidates from the front of a window for as long as the rest suffice. */
static const struct candidate *trim(struct tally window, const struct candidate *first,
				    int64_t required)
{
	for (;; first++) {
		tally_count(&window, first, -1);
		if (!suffices(&window, required))
			return first;
	}
}

bool pick_neighbours(struct selection *selection, const struct constraint *constraint,
		     const struct candidate *candidates, size_t count)
{
	const struct need *need = &selection->need;
	struct tally window = {.need = need, .constraint = constraint};
	const struct candidate *first = candidates, *best = NULL, *best_end = NULL;
	int64_t required = 0;

	for (size_t i = 0; i < count; i++)
		required += candidates[i].is_required;
	for (size_t i = 0; i < count && best_end - best < need->max_nodes; i++) {
		const struct candidate *last = &candidates[i];
		bool follows = i && last[-1].offer.node + 1 == last->offer.node;

		while (first < last && (!follows || window.nodes == need->max_nodes))
			tally_count(&window, first++, -1);
		tally_count(&window, last, 1);
		if (window.nodes <= best_end - best || !suffices(&window, required))
			continue;
		best = need->wide ? first : trim(window, first, required);
		best_end = last + 1;
		if (!need->wide)
			break;
	}
	for (; best != best_end; best++)
		selection_require(selection, best->offer);
	return selection_finish(selection);
}
