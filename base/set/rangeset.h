/*
 * A set of numbers held as sorted ranges, so that "tasks 0-4095" costs two words, in memory and on
 * the wire. Zeroed, it is empty.
 */
#pragma once

#include "base/util.h"

/* The numbers from `first` up to but not including `end`. */
struct range {
	uint32_t first, end;
};

struct rangeset {
	struct range *ranges; /* ascending; none is empty, and none touches another */
	size_t count, capacity;
};

void rangeset_release(struct rangeset *set);
#define AUTO_RANGESET __attribute__((cleanup(rangeset_release)))

/* These return whether the set grew. */
bool rangeset_add(struct rangeset *set, uint32_t number);
bool rangeset_add_range(struct rangeset *set, struct range range);
bool rangeset_add_set(struct rangeset *set, const struct rangeset *other);
bool rangeset_add_common(struct rangeset *set, const struct rangeset *a, const struct rangeset *b);

void rangeset_remove(struct rangeset *set, uint32_t number);
void rangeset_subtract(struct rangeset *set, const struct rangeset *other);
/* Adds those of `other` that lie within a range. */
void rangeset_add_within(struct rangeset *set, const struct rangeset *other, struct range within);
/* Adds the lowest `count` of `other`, and returns how many that is short of. */
uint32_t rangeset_add_lowest(struct rangeset *set, const struct rangeset *other, uint32_t count);

bool rangeset_equals(const struct rangeset *a, const struct rangeset *b);
bool rangeset_overlaps(const struct rangeset *a, const struct rangeset *b);
bool rangeset_contains(const struct rangeset *set, uint32_t number);
bool rangeset_covers(const struct rangeset *set, struct range range);
uint32_t rangeset_size(const struct rangeset *set);

/* "0-3,7", for the caller to free. */
char *rangeset_format(const struct rangeset *set);

/* On the wire a set is a list of words: first, end, first, end... Both of these borrow. */
uint32_t *rangeset_words(const struct rangeset *set, size_t *word_count);
/* Fails with -EINVAL unless the words are a well-formed set of numbers below `bound`. */
int rangeset_view(struct rangeset *view, uint32_t *words, size_t word_count, uint32_t bound);

/* `break` does not leave this loop. */
#define RANGESET_FOR_EACH(number, set)                                          \
	for (size_t at_##number = 0; at_##number < (set)->count; at_##number++) \
		for (uint32_t(number) = (set)->ranges[at_##number].first;       \
		     (number) < (set)->ranges[at_##number].end; (number)++)
