/* Takes the first nodes that will do, and trades up for larger ones only where it has to. */
#include "ctl/sched/selection.h"

void selection_release(struct selection *selection)
{
	free(selection->offers);
	*selection = (struct selection){0};
}

static bool wants_another_node(const struct selection *selection)
{
	const struct need *need = &selection->need;

	if (selection->chosen >= need->max_nodes)
		return false;
	return need->wide || selection->chosen < need->min_nodes || selection->room < need->tasks;
}

static bool add(struct selection *selection, uint32_t node, uint32_t cpus, bool choose)
{
	uint32_t capacity = layout_capacity(&selection->need, cpus);

	if (!capacity)
		return false;
	RESERVE(selection->offers, selection->capacity, selection->count + 1);
	selection->offers[selection->count++] = (struct offer){.node = node, .cpus = cpus};
	if (choose) {
		selection->chosen++;
		selection->room += capacity;
	}
	return true;
}

void selection_require(struct selection *selection, uint32_t node, uint32_t cpus)
{
	const struct need *need = &selection->need;
	uint32_t placed = need->placed ? need->placed[selection->required] : 0;

	if (layout_capacity(need, cpus) >= placed && add(selection, node, cpus, true))
		selection->required++;
	else
		selection->hopeless = true;
}

void selection_offer(struct selection *selection, uint32_t node, uint32_t cpus)
{
	add(selection, node, cpus, wants_another_node(selection));
}

bool selection_is_settled(const struct selection *selection)
{
	return selection->hopeless ||
	       (!wants_another_node(selection) && selection->room >= selection->need.tasks);
}

static int by_node(const void *left, const void *right)
{
	const struct offer *a = left, *b = right;

	return (a->node > b->node) - (a->node < b->node);
}

static int largest_first(const void *left, const void *right)
{
	const struct offer *a = left, *b = right;

	return a->cpus == b->cpus ? by_node(a, b) : a->cpus > b->cpus ? -1 : 1;
}

/* Swaps the smallest of the chosen for the largest of the spare, until the tasks fit. */
static void trade_up(struct selection *selection)
{
	const struct need *need = &selection->need;
	struct offer *offers = selection->offers;
	size_t small = selection->chosen, large = selection->chosen;

	qsort(offers + selection->required, small - selection->required, sizeof(*offers),
	      largest_first);
	qsort(offers + large, selection->count - large, sizeof(*offers), largest_first);
	while (selection->room < need->tasks && small > selection->required &&
	       large < selection->count && offers[large].cpus > offers[small - 1].cpus) {
		selection->room -= layout_capacity(need, offers[--small].cpus);
		offers[small] = offers[large++];
		selection->room += layout_capacity(need, offers[small].cpus);
	}
}

bool selection_finish(struct selection *selection)
{
	const struct need *need = &selection->need;

	if (selection->hopeless || selection->chosen < need->min_nodes)
		return false;
	if (selection->room < need->tasks && selection->count > selection->chosen)
		trade_up(selection);
	return selection->room >= need->tasks;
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

void selection_lay_out(struct selection *selection)
{
	const struct need *need = &selection->need;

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
