/* Sums and differences of holdings. */
#include "ctl/sched/fit/holding.h"

#include <string.h>

const struct holding holding_of_nothing;

void holding_release(struct holding *holding)
{
	for (size_t i = 0; i < holding->generic_count; i++) {
		free(holding->generics[i].name);
		rangeset_release(&holding->generics[i].units);
	}
	free(holding->generics);
	rangeset_release(&holding->cpus);
	*holding = (struct holding){0};
}

static struct rangeset *find(const struct holding *holding, const char *name)
{
	for (size_t i = 0; i < holding->generic_count; i++)
		if (strcmp(holding->generics[i].name, name) == 0)
			return &holding->generics[i].units;
	return NULL;
}

static struct rangeset *find_or_add(struct holding *holding, const char *name)
{
	struct rangeset *units = find(holding, name);

	if (units)
		return units;
	size_t place = holding->generic_count++;

	holding->generics = xrealloc(holding->generics, (place + 1) * sizeof(*holding->generics));
	holding->generics[place] = (struct held_generic){.name = xstrdup(name)};
	return &holding->generics[place].units;
}

const struct rangeset *holding_units(const struct holding *holding, const char *name)
{
	return find(holding, name) ?: &holding_of_nothing.cpus;
}

void holding_add_units(struct holding *holding, const char *name, const struct rangeset *units)
{
	if (units->count)
		rangeset_add_set(find_or_add(holding, name), units);
}

void holding_add(struct holding *holding, const struct holding *other)
{
	rangeset_add_set(&holding->cpus, &other->cpus);
	for (size_t i = 0; i < other->generic_count; i++)
		holding_add_units(holding, other->generics[i].name, &other->generics[i].units);
}

void holding_subtract(struct holding *holding, const struct holding *other)
{
	rangeset_subtract(&holding->cpus, &other->cpus);
	for (size_t i = 0; i < holding->generic_count; i++)
		rangeset_subtract(&holding->generics[i].units,
				  holding_units(other, holding->generics[i].name));
}

static void add_in_turn(struct rangeset *set, const struct rangeset *other)
{
	if (rangeset_overlaps(set, other))
		rangeset_release(set);
	rangeset_add_set(set, other);
}

void holding_add_in_turn(struct holding *holding, const struct holding *other)
{
	add_in_turn(&holding->cpus, &other->cpus);
	for (size_t i = 0; i < other->generic_count; i++)
		add_in_turn(find_or_add(holding, other->generics[i].name),
			    &other->generics[i].units);
}

static bool agrees_on_own_generics(const struct holding *a, const struct holding *b)
{
	for (size_t i = 0; i < a->generic_count; i++)
		if (!rangeset_equals(&a->generics[i].units, holding_units(b, a->generics[i].name)))
			return false;
	return true;
}

bool holding_has_same_generics(const struct holding *a, const struct holding *b)
{
	return agrees_on_own_generics(a, b) && agrees_on_own_generics(b, a);
}

bool holding_equals(const struct holding *a, const struct holding *b)
{
	if (a == b || !a || !b)
		return a == b;
	return rangeset_equals(&a->cpus, &b->cpus) && holding_has_same_generics(a, b);
}
