/* A treap in which each gap knows the best below it, so that a walk passes over the useless. */
#include "ctl/sched/plan/gaps.h"

static void destroy(struct gap *gap)
{
	if (!gap)
		return;
	destroy(gap->left);
	destroy(gap->right);
	free(gap->ranges);
	free(gap);
}

void gaps_release(struct gaps *gaps)
{
	destroy(TAKE(gaps->root));
}

static int compare(const struct slot *a, const struct slot *b)
{
	if (a->during.from != b->during.from)
		return a->during.from < b->during.from ? -1 : 1;
	return memcmp(a, b, sizeof(*a)); /* NOLINT: it has no padding */
}

static struct gap *refresh(struct gap *gap)
{
	const struct gap *children[] = {gap->left, gap->right};

	gap->latest = gap->slot.during.until;
	gap->longest = gap->latest - gap->slot.during.from;
	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		if (children[i]) {
			gap->longest = MAX(gap->longest, children[i]->longest);
			gap->latest = MAX(gap->latest, children[i]->latest);
		}
	}
	return gap;
}

static struct gap *insert(struct gap *top, struct gap *gap)
{
	if (!top)
		return refresh(gap);
	bool is_left = compare(&gap->slot, &top->slot) < 0;
	struct gap **side = is_left ? &top->left : &top->right, *child = insert(*side, gap);
	struct gap **inner = is_left ? &child->right : &child->left;

	if (child->level <= top->level) {
		*side = child;
		return refresh(top);
	}
	*side = *inner;
	*inner = refresh(top);
	return refresh(child);
}

static struct gap *find_or_make(struct gaps *gaps, const struct slot *slot)
{
	struct gap *gap = gaps->root;

	for (int order; gap && (order = compare(slot, &gap->slot));)
		gap = order < 0 ? gap->left : gap->right;
	if (gap)
		return gap;
	gaps->seed = gaps->seed * 1664525 + 1013904223;
	gap = xmemdup(&(struct gap){.slot = *slot, .level = gaps->seed}, sizeof(*gap));
	gaps->root = insert(gaps->root, gap);
	return gap;
}

void gaps_add(struct gaps *gaps, const struct slot *slot, const struct range *ranges, size_t count)
{
	if (!count || slot->during.from >= slot->during.until || portion_is_empty(&slot->portion))
		return;
	struct gap *gap = find_or_make(gaps, slot);

	RESERVE(gap->ranges, gap->range_capacity, gap->range_count + count);
	for (const struct range *range = ranges; range < ranges + count; range++) {
		if (gap->range_count && gap->ranges[gap->range_count - 1].end == range->first)
			gap->ranges[gap->range_count - 1].end = range->end;
		else
			gap->ranges[gap->range_count++] = *range;
		gap->node_count += range->end - range->first;
	}
}

static struct gap *join(struct gap *left, struct gap *right)
{
	if (!left || !right)
		return left ?: right;
	if (left->level > right->level) {
		left->right = join(left->right, right);
		return refresh(left);
	}
	right->left = join(left, right->left);
	return refresh(right);
}

static struct gap *take_out(struct gap *top, const struct gap *gap)
{
	if (top == gap)
		return join(top->left, top->right);
	struct gap **side = compare(&gap->slot, &top->slot) < 0 ? &top->left : &top->right;

	*side = take_out(*side, gap);
	return refresh(top);
}

void gaps_delete(struct gaps *gaps, struct gap *gap)
{
	gaps->root = take_out(gaps->root, gap);
	free(gap->ranges);
	free(gap);
}

struct walk {
	int64_t length, reach;
	gap_visitor *visit;
	void *owner;
};

static bool walk_below(const struct walk *walk, struct gap *gap)
{
	for (; gap && gap->longest >= walk->length && gap->latest >= walk->reach;
	     gap = gap->right) {
		struct interval during = gap->slot.during;

		if (walk_below(walk, gap->left) ||
		    (during.until >= walk->reach && during.until - during.from >= walk->length &&
		     walk->visit(walk->owner, gap)))
			return true;
	}
	return false;
}

bool gaps_walk(const struct gaps *gaps, int64_t earliest, int64_t length, gap_visitor *visit,
	       void *owner)
{
	return walk_below(&(struct walk){length, earliest + length, visit, owner}, gaps->root);
}
