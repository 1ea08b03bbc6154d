/* Particular CPUs and generic resources of one node. Zeroed, a holding is empty. */
#pragma once

#include "base/set/rangeset.h"

struct held_generic {
	char *name;
	struct rangeset units;
};

struct holding {
	struct rangeset cpus;
	struct held_generic *generics;
	size_t generic_count;
};

extern const struct holding holding_of_nothing;

void holding_release(struct holding *holding);

/* Its units of a name, which may be none. */
const struct rangeset *holding_units(const struct holding *holding, const char *name);
void holding_add_units(struct holding *holding, const char *name, const struct rangeset *units);

void holding_add(struct holding *holding, const struct holding *other);
void holding_subtract(struct holding *holding, const struct holding *other);
/*
 * Adds `other` to a record of what has lately been handed out. Where that has some of it already,
 * all have had their turn, and the record begins anew.
 */
void holding_add_in_turn(struct holding *holding, const struct holding *other);

bool holding_has_same_generics(const struct holding *a, const struct holding *b);
/* Either may be NULL, which equals only itself. */
bool holding_equals(const struct holding *a, const struct holding *b);
