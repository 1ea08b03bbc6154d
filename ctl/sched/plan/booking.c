/* Cuts a job out of the gaps. What is before it, beside it and after it becomes new ones. */
#include "ctl/sched/plan/plan.h"

/* They are added only once all gaps have been cut, since one may have the slot of another. */
struct remnants {
	struct remnant {
		struct slot slot;
		struct range nodes;
	} * items;
	size_t count, capacity;
};

static void keep(struct remnants *remnants, struct slot slot, struct range nodes)
{
	/* Each node leaves up to three, and its neighbour often the same three. */
	enum { LOOKED_BACK = 3 };

	if (slot.during.from >= slot.during.until || portion_is_empty(&slot.portion))
		return;
	for (size_t i = remnants->count; i && remnants->count - i < LOOKED_BACK; i--) {
		struct remnant *remnant = &remnants->items[i - 1];

		if (remnant->nodes.end == nodes.first &&
		    !memcmp(&remnant->slot, &slot, sizeof(slot))) { /* NOLINT */
			remnant->nodes.end = nodes.end;
			return;
		}
	}
	RESERVE(remnants->items, remnants->capacity, remnants->count + 1);
	remnants->items[remnants->count++] = (struct remnant){slot, nodes};
}

static struct slot narrow(struct slot slot, int64_t from, int64_t until, struct portion portion)
{
	slot.during = (struct interval){from, until};
	slot.portion = portion;
	return slot;
}

/* How many of a gap's nodes a job wants on top of `sum`; or -1 if it would not fill them. */
static int64_t count_wanted(struct opening *opening, const struct gap *gap, struct worth *sum)
{
	const struct need *need = opening->bid->need;
	struct worth each = opening_appraise(opening, gap->slot.kind, &gap->slot.portion);

	if (!gap_is_whole(opening->plan, gap) || !each.nodes)
		return 0;
	int64_t count = MAX(MAX(need->min_nodes, 1) - sum->nodes,
			    howmany(MAX(need->tasks - sum->tasks, 0), each.tasks));

	count = MIN(MAX(count, 0), gap->node_count);
	sum->nodes += count;
	sum->tasks += count * each.tasks;
	bool fills = each.tasks * need->cpus_per_task >= gap->slot.portion.of[PORTION_CPUS] &&
		     (!need->tasks || sum->tasks <= need->tasks);

	return !count || fills || opening->bid->takes_whole_nodes ? count : -1;
}

/* Takes so many off the end of a gap, and leaves their ranges just past those that it keeps. */
static size_t cut_off(struct gap *gap, uint32_t count)
{
	size_t end = gap->range_count;

	gap->node_count -= count;
	while (count) {
		struct range *last = &gap->ranges[gap->range_count - 1];

		if (last->end - last->first <= count) {
			count -= last->end - last->first;
			gap->range_count--;
			continue;
		}
		struct range part = {last->first, last->first + count};

		last->first = part.end;
		RESERVE(gap->ranges, gap->range_capacity, end + 1);
		gap->ranges[end++] = part;
		break;
	}
	return end - gap->range_count;
}

bool opening_book_whole_nodes(struct opening *opening, struct bitmap *taken)
{
	struct plan *plan = opening->plan;
	int64_t start = opening->vacancy.start, end = start + opening->bid->length;
	struct worth sum = {0};

	for (size_t i = 0; i < plan->open_count && !opening_suffices(opening, &sum); i++)
		if (count_wanted(opening, plan->open[i], &sum) < 0)
			return false;
	if (!opening_suffices(opening, &sum) || sum.nodes > opening->bid->need->max_nodes)
		return false;
	size_t open_count = plan->open_count;

	opening_close(opening);
	sum = (struct worth){0};
	/* No remnant can have the slot of an open gap, since none covers the job's time. */
	for (size_t i = 0; i < open_count && !opening_suffices(opening, &sum); i++) {
		struct gap *gap = plan->open[i];
		size_t count = cut_off(gap, count_wanted(opening, gap, &sum));
		const struct range *cut = gap->ranges + gap->range_count;
		struct slot before = gap->slot, after = gap->slot;

		before.during.until = start;
		after.during.from = end;
		gaps_add(&plan->gaps, &before, cut, count);
		gaps_add(&plan->gaps, &after, cut, count);
		for (size_t j = 0; taken && j < count; j++)
			bitmap_set_range(taken, cut[j].first, cut[j].end - cut[j].first);
		if (!gap->node_count)
			gaps_delete(&plan->gaps, gap);
		plan->effort += count ? 32 + count / 4 : 0;
	}
	return true;
}

struct booking {
	struct plan *plan;
	struct interval during;
	struct remnants remnants;
};

/* Returns whether the node has left the gap. plan.free sums up what is taken from lasting gaps. */
static bool cut_node(struct booking *booking, const struct slot *slot, uint32_t node)
{
	struct portion *wanted = &booking->plan->wanted[node], rest = slot->portion;
	struct portion taken = portion_common(wanted, &slot->portion);
	struct range one = {node, node + 1};
	int64_t from = slot->during.from, until = slot->during.until;

	if (portion_is_empty(&taken))
		return false;
	portion_add(wanted, &taken, -1);
	portion_add(&rest, &taken, -1);
	keep(&booking->remnants, narrow(*slot, from, booking->during.from, taken), one);
	keep(&booking->remnants, narrow(*slot, from, until, rest), one);
	/* What is taken of several comes back as one, or a node would stay in pieces for ever. */
	if (until == NEVER)
		portion_add(&booking->plan->free[node], &taken, 1);
	else
		keep(&booking->remnants, narrow(*slot, booking->during.until, until, taken), one);
	return true;
}

static void add_range(struct gap *gap, struct range range)
{
	if (range.first == range.end)
		return;
	RESERVE(gap->ranges, gap->range_capacity, gap->range_count + 1);
	gap->ranges[gap->range_count++] = range;
	gap->node_count += range.end - range.first;
}

/* Only nodes from `bounds` are wanted, so a gap's other nodes cost nothing. */
static void cut_gap(struct booking *booking, struct gap *gap, struct range bounds)
{
	struct gap kept = {0};

	for (const struct range *range = gap->ranges; range < gap->ranges + gap->range_count;
	     range++) {
		uint32_t first = range->first;

		for (uint32_t node = MAX(first, bounds.first); node < MIN(range->end, bounds.end);
		     node++) {
			if (cut_node(booking, &gap->slot, node)) {
				add_range(&kept, (struct range){first, node});
				first = node + 1;
			}
			booking->plan->effort++;
		}
		add_range(&kept, (struct range){first, range->end});
	}
	free(gap->ranges);
	gap->ranges = kept.ranges;
	gap->range_count = kept.range_count;
	gap->range_capacity = kept.range_capacity;
	gap->node_count = kept.node_count;
	if (!gap->node_count)
		gaps_delete(&booking->plan->gaps, gap);
}

void opening_book_wanted(struct opening *opening)
{
	struct plan *plan = opening->plan;
	int64_t start = opening->vacancy.start;
	struct booking booking = {plan, .during = {start, start + opening->bid->length}};
	size_t open_count = plan->open_count, listed = opening->vacancy.node_count;
	struct range bounds = {UINT32_MAX, 0};

	opening_close(opening);
	for (const uint32_t *node = plan->nodes; node < plan->nodes + listed; node++) {
		const struct portion *whole = &plan->kinds[plan->kind_of[*node]].whole;
		struct portion *wanted = &plan->wanted[*node];

		if (wanted->of[PORTION_CPUS])
			bounds = (struct range){MIN(bounds.first, *node),
						MAX(bounds.end, *node + 1)};
		/* With no CPU, the rest is of no use to anyone. */
		if (wanted->of[PORTION_CPUS] >= whole->of[PORTION_CPUS])
			*wanted = *whole;
	}
	for (size_t i = 0; i < open_count; i++)
		cut_gap(&booking, plan->open[i], bounds);
	for (const uint32_t *node = plan->nodes; node < plan->nodes + listed; node++) {
		struct slot after = {{booking.during.until, NEVER},
				     plan->kind_of[*node],
				     opening->bid->owner,
				     plan->free[*node]};

		keep(&booking.remnants, after, (struct range){*node, *node + 1});
		plan->free[*node] = plan->wanted[*node] = (struct portion){0};
	}
	for (size_t i = 0; i < booking.remnants.count; i++)
		gaps_add(&plan->gaps, &booking.remnants.items[i].slot,
			 &booking.remnants.items[i].nodes, 1);
	plan->effort += 16 * booking.remnants.count + open_count;
	free(booking.remnants.items);
}
