/* Takes the first nodes that will do, and trades up for larger ones only where it has to. */
#include "ctl/sched/fit/selection.h"

void selection_release(struct selection *selection)
{
	free(selection->offers);
	*selection = (struct selection){0};
}

void selection_reset(struct selection *selection)
{
	selection->required = selection->chosen = selection->count = 0;
	selection->room = selection->gpus = 0;
	selection->hopeless = false;
}

static bool has_enough(const struct selection *selection)
{
	return selection->room >= selection->need.tasks &&
	       selection->gpus >= selection->need.gpus.total;
}

static bool wants_another_node(const struct selection *selection)
{
	const struct need *need = &selection->need;

	if (selection->chosen >= need->max_nodes)
		return false;
	return need->wide || selection->chosen < need->min_nodes || !has_enough(selection);
}

static bool add(struct selection *selection, struct offer offer, bool choose)
{
	uint32_t capacity = layout_capacity(&selection->need, &offer);

	if (!capacity)
		return false;
	RESERVE(selection->offers, selection->capacity, selection->count + 1);
	selection->offers[selection->count++] = offer;
	if (choose) {
		selection->chosen++;
		selection->room += capacity;
		selection->gpus += offer.gpus;
	}
	return true;
}

void selection_require(struct selection *selection, struct offer offer)
{
	const struct need *need = &selection->need;
	uint32_t placed = need->placed ? need->placed[selection->required] : 0;

	if (layout_capacity(need, &offer) >= placed && add(selection, offer, true))
		selection->required++;
	else
		selection->hopeless = true;
}

void selection_offer(struct selection *selection, struct offer offer)
{
	add(selection, offer, wants_another_node(selection));
}

bool selection_is_settled(const struct selection *selection)
{
	return selection->hopeless || (!wants_another_node(selection) && has_enough(selection));
}

static int by_node(const void *left, const void *right)
{
	const struct offer *a = left, *b = right;

	return (a->node > b->node) - (a->node < b->node);
}

/* Its worth to a selection: by what that is short of first. */
static uint64_t size_of(const struct selection *selection, const struct offer *offer,
			bool lacks_gpus)
{
	uint64_t capacity = layout_capacity(&selection->need, offer);

	return lacks_gpus ? (uint64_t)offer->gpus << 32 | capacity
			  : capacity << 48 | (uint64_t)MIN(offer->gpus, UINT16_MAX) << 32 |
				    offer->cpus;
}

static int largest_first(const void *left, const void *right, void *owner)
{
	const struct selection *selection = owner;
	bool lacks_gpus = selection->room >= selection->need.tasks;
	uint64_t a = size_of(selection, left, lacks_gpus),
		 b = size_of(selection, right, lacks_gpus);

	return a == b ? by_node(left, right) : a > b ? -1 : 1;
}

static void swap(struct selection *selection, struct offer *chosen, struct offer *spare)
{
	struct offer dropped = *chosen;

	selection->room += layout_capacity(&selection->need, spare);
	selection->room -= layout_capacity(&selection->need, chosen);
	selection->gpus += spare->gpus;
	selection->gpus -= chosen->gpus;
	*chosen = *spare;
	*spare = dropped;
}

/* Swaps the smallest of the chosen for the largest of the spare, until the tasks or GPUs fit. */
static void trade_up(struct selection *selection)
{
	bool lacks_gpus = selection->room >= selection->need.tasks;
	struct offer *first = selection->offers + selection->required;
	struct offer *small = selection->offers + selection->chosen, *large = small;
	struct offer *end = selection->offers + selection->count;

	qsort_r(first, small - first, sizeof(*first), largest_first, selection);
	qsort_r(large, end - large, sizeof(*first), largest_first, selection);
	while (!has_enough(selection) && small > first && large < end &&
	       size_of(selection, large, lacks_gpus) > size_of(selection, small - 1, lacks_gpus))
		swap(selection, --small, large++);
}

bool selection_finish(struct selection *selection)
{
	if (selection->hopeless || selection->chosen < selection->need.min_nodes)
		return false;
	/* Once for tasks, and once for GPUs. */
	for (int round = 0; round < 2; round++)
		if (!has_enough(selection) && selection->count > selection->chosen)
			trade_up(selection);
	return has_enough(selection);
}

static void sort_chosen(struct selection *selection)
{
	for (size_t i = 1; i < selection->chosen; i++) {
		if (selection->offers[i - 1].node > selection->offers[i].node) {
			qsort(selection->offers, selection->chosen, sizeof(struct offer), by_node);
			return;
		}
	}
}

static void lay_out_tasks(const struct need *need, struct selection *selection)
{
	if (need->packed)
		layout_pack(need, selection->offers, selection->chosen);
	sort_chosen(selection);
	if (need->placed) {
		for (size_t i = 0; i < selection->chosen; i++)
			selection->offers[i].tasks = need->placed[i];
	} else if (need->plane_size) {
		layout_planes(need, selection->offers, selection->chosen);
	} else if (!need->packed) {
		layout_balance(need, selection->offers, selection->chosen);
	}
}

/* Lays out each bundle as one large task. */
static void lay_out_bundles(struct selection *selection)
{
	struct need need = selection->need;
	uint32_t size = need.bundle;

	need.bundle = 0;
	need.tasks /= size;
	need.tasks_per_node /= size;
	need.cpus_per_task *= size;
	for (size_t i = 0; i < selection->chosen; i++)
		selection->offers[i].most_tasks /= size;
	lay_out_tasks(&need, selection);
	for (size_t i = 0; i < selection->chosen; i++)
		selection->offers[i].tasks *= size;
}

void selection_lay_out(struct selection *selection)
{
	if (selection->need.bundle)
		lay_out_bundles(selection);
	else
		lay_out_tasks(&selection->need, selection);
	layout_gpus(&selection->need, selection->offers, selection->chosen);
}
