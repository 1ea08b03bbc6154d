/* Tries the switches from the leaves upward. The last resort is the whole cluster. */
#include "ctl/sched/fit/switches.h"

/* What the candidates beneath a switch amount to. */
struct branch {
	uint32_t index, level;
	uint64_t nodes, room, required;
	uint64_t order; /* of a leaf, among those under the switch that is being tried */
};

struct climb {
	const struct conf *conf;
	const struct need *need;
	struct branch *branches; /* as the switches; and one more, for the nodes under none */
};

static struct branch *leaf_of(const struct climb *climb, uint32_t node)
{
	const struct conf_switch *leaf = climb->conf->nodes[node].leaf_switch;

	return &climb->branches[leaf ? leaf - climb->conf->switches : climb->conf->switch_count];
}

static void count_in(struct branch *branch, const struct branch *part)
{
	branch->nodes += part->nodes;
	branch->room += part->room;
	branch->required += part->required;
}

static bool suffices(const struct need *need, const struct branch *branch)
{
	return branch->nodes >= need->min_nodes && branch->room >= need->tasks;
}

static int lowest_and_fullest_first(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	if (a->level != b->level)
		return a->level < b->level ? -1 : 1;
	if (a->room != b->room)
		return a->room < b->room ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

static int roomiest_first(const void *left, const void *right)
{
	const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;

	if (!a->required != !b->required)
		return a->required ? -1 : 1;
	if (a->room != b->room)
		return a->room > b->room ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

/* The largest leaves go first, until the rest fits under one: then the smallest such is next. */
static void order_leaves(const struct need *need, struct branch **leaves, size_t count)
{
	struct branch taken = {0};

	qsort(leaves, count, sizeof(void *), roomiest_first);
	for (size_t i = 0; i < count; i++)
		leaves[i]->order = 2 * i + 1;
	for (size_t i = 0; i < count && !suffices(need, &taken); i++) {
		struct branch *last = NULL;

		for (size_t j = i; j < count && !leaves[i]->required; j++) {
			struct branch with = taken;

			count_in(&with, leaves[j]);
			if (!suffices(need, &with))
				break;
			last = last && last->room == leaves[j]->room ? last : leaves[j];
		}
		if (last) {
			last->order = 2 * i;
			return;
		}
		count_in(&taken, leaves[i]);
	}
}

static int by_leaf(const void *left, const void *right, void *climb)
{
	const struct candidate *a = left, *b = right;
	uint64_t first = a->is_required ? 0 : 1 + leaf_of(climb, a->offer.node)->order;
	uint64_t second = b->is_required ? 0 : 1 + leaf_of(climb, b->offer.node)->order;

	if (first != second)
		return first < second ? -1 : 1;
	return (a->offer.node > b->offer.node) - (a->offer.node < b->offer.node);
}

/* With NULL for `top`, of all the candidates. */
static bool pick_beneath(struct climb *climb, const struct conf_switch *top,
			 struct selection *selection, const struct constraint *constraint,
			 const struct candidate *candidates, size_t count)
{
	AUTO_FREE struct candidate *beneath = xcalloc(count, sizeof(*beneath));
	AUTO_FREE struct branch **leaves = xcalloc(climb->conf->switch_count + 1, sizeof(void *));
	AUTO(bitmap) seen = bitmap_create(climb->conf->switch_count + 1);
	size_t kept = 0, leaf_count = 0;

	for (size_t i = 0; i < count; i++) {
		struct branch *leaf = leaf_of(climb, candidates[i].offer.node);

		if (top && !rangeset_contains(&top->nodes, candidates[i].offer.node))
			continue;
		beneath[kept++] = candidates[i];
		if (!bitmap_test(seen, leaf->index))
			leaves[leaf_count++] = leaf;
		bitmap_set(seen, leaf->index);
	}
	order_leaves(climb->need, leaves, leaf_count);
	qsort_r(beneath, kept, sizeof(*beneath), by_leaf, climb);
	selection_reset(selection);
	return pick_by_quotas(selection, constraint, beneath, kept);
}

bool pick_by_switches(const struct conf *conf, struct selection *selection,
		      const struct constraint *constraint, const struct candidate *candidates,
		      size_t count)
{
	/* Each try costs a look at every candidate. */
	enum { MOST_TRIES = 16 };
	uint32_t switches = conf->switch_count, tries = 0;
	AUTO_FREE struct branch *branches = xcalloc(switches + 1, sizeof(*branches));
	struct climb climb = {conf, &selection->need, branches};
	struct branch all = {0};

	for (uint32_t i = 0; i <= switches; i++)
		branches[i] =
			(struct branch){i, .level = i < switches ? conf->switches[i].level : 0};
	for (const struct candidate *each = candidates; each < candidates + count; each++) {
		struct branch one = {
			.nodes = 1, layout_capacity(climb.need, &each->offer), each->is_required};

		count_in(leaf_of(&climb, each->offer.node), &one);
		count_in(&all, &one);
	}
	for (uint32_t i = 0; i < switches; i++)
		for (const struct conf_switch *above = conf->switches[i].parent;
		     above && !branches[i].level; above = above->parent)
			count_in(&branches[above - conf->switches], &branches[i]);
	AUTO_FREE struct branch *sorted = xmemdup(branches, switches * sizeof(*sorted));

	qsort(sorted, switches, sizeof(*sorted), lowest_and_fullest_first);
	for (const struct branch *top = sorted; top < sorted + switches && tries < MOST_TRIES;
	     top++) {
		if (!suffices(climb.need, top) || top->required < all.required)
			continue;
		if (pick_beneath(&climb, &conf->switches[top->index], selection, constraint,
				 candidates, count))
			return true;
		tries++;
	}
	return pick_beneath(&climb, NULL, selection, constraint, candidates, count);
}

uint32_t selection_count_leaves(const struct conf *conf, const struct selection *selection)
{
	AUTO(bitmap) leaves = bitmap_create(conf->switch_count + 1);

	for (size_t i = 0; i < selection->chosen; i++) {
		const struct conf_switch *leaf = conf->nodes[selection->offers[i].node].leaf_switch;

		bitmap_set(leaves, leaf ? leaf - conf->switches : conf->switch_count);
	}
	return bitmap_count(leaves);
}
