/*
 * Each component in turn takes the least that will do from what the others have left. One that is
 * left with too little goes first next time, which lets the choosy ones choose before the rest.
 * Only then do those that would take more nodes get them.
 */
#include "ctl/core/het/apart.h"

#include <string.h>

#include "ctl/core/claim.h"

/* A search of every order could hold up the controller for ever. */
enum { MOST_ORDERS = 16 };

struct search {
	const struct core *core;
	const struct seeker *seekers;
	int mode;
	struct selection *selections;
	struct bitmap *taken;
};

void parting_release(struct parting *parting)
{
	for (uint32_t i = 0; i < parting->count; i++)
		selection_release(&parting->selections[i]);
	free(parting->selections);
	*parting = (struct parting){0};
}

static void mark(struct search *search, uint32_t index, void (*change)(struct bitmap *, uint32_t))
{
	const struct selection *selection = &search->selections[index];

	for (size_t i = 0; i < selection->chosen; i++)
		change(search->taken, selection->offers[i].node);
}

/* If it does not fit, it keeps what it had. */
static bool choose(struct search *search, uint32_t index, bool is_frugal)
{
	const struct seeker *seeker = &search->seekers[index];
	AUTO_SELECTION struct selection selection = {0};
	struct node_filter filter = *seeker->filter;
	struct need need = *seeker->need;

	mark(search, index, bitmap_clear);
	AUTO(bitmap) excluded = bitmap_copy(search->taken);

	if (filter.excluded)
		bitmap_or(excluded, filter.excluded);
	filter.excluded = excluded;
	need.wide &= !is_frugal;
	bool fits = !(filter.required && bitmap_intersects(filter.required, excluded)) &&
		    seeker->fit(search->core, seeker->component, search->mode, &need, &filter,
				&selection);

	if (fits) {
		selection_release(&search->selections[index]);
		search->selections[index] = selection;
		selection = (struct selection){0};
	}
	mark(search, index, bitmap_set);
	return fits;
}

/* Returns how many fit before one did not. */
static uint32_t try_order(struct search *search, const uint32_t *order, uint32_t count)
{
	uint32_t placed = 0;

	for (uint32_t i = 0; i < count; i++) {
		mark(search, i, bitmap_clear);
		selection_release(&search->selections[i]);
	}
	while (placed < count && choose(search, order[placed], true))
		placed++;
	return placed;
}

static void put_first(uint32_t *order, uint32_t place)
{
	uint32_t index = order[place];

	memmove(order + 1, order, place * sizeof(*order));
	order[0] = index;
}

bool parting_find(const struct core *core, const struct seeker *seekers, uint32_t count, int mode,
		  struct parting *parting)
{
	AUTO(bitmap) taken = bitmap_create(core->conf->node_count);
	AUTO_FREE uint32_t *order = xcalloc(count, sizeof(*order));
	struct search search = {core, seekers, mode, xcalloc(count, sizeof(struct selection)),
				taken};

	*parting = (struct parting){search.selections, count, 0};
	for (uint32_t i = 0; i < count; i++) {
		order[i] = i;
		if (seekers[i].filter->required)
			put_first(order, i);
	}
	for (uint32_t tries = 1, placed; (placed = try_order(&search, order, count)) < count;
	     tries++) {
		if (tries == 1 || !placed)
			parting->misfit = order[placed];
		if (!placed || tries == MIN(count, MOST_ORDERS))
			return false;
		put_first(order, placed);
	}
	for (uint32_t i = 0; i < count; i++)
		if (seekers[i].need->wide &&
		    search.selections[i].chosen < seekers[i].need->max_nodes)
			choose(&search, i, false);
	return true;
}

void claim_absorb(struct claim *whole, struct claim *part, uint32_t component)
{
	uint32_t old = whole->count, new = part->count;

	whole->count = whole->unreleased = old + new;
	whole->shares = xrealloc(whole->shares, whole->count * sizeof(*whole->shares));
	for (struct share *next = whole->shares + whole->count; new;) {
		if (old && whole->shares[old - 1].node > part->shares[new - 1].node) {
			*--next = whole->shares[--old];
		} else {
			*--next = part->shares[--new];
			next->component = component;
		}
	}
	RESERVE(whole->holdings, whole->holding_capacity,
		whole->holding_count + part->holding_count);
	while (part->holding_count)
		whole->holdings[whole->holding_count++] = part->holdings[--part->holding_count];
	claim_drop_shares(part);
}
