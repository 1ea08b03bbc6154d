/* Sets of numbers as sorted ranges. */
#include "base/set/rangeset.h"

#include <errno.h>
#include <string.h>

#include "base/buffer.h"

_Static_assert(sizeof(struct range) == 2 * sizeof(uint32_t), "a range is two words");

void rangeset_release(struct rangeset *set)
{
	free(set->ranges);
	*set = (struct rangeset){0};
}

/* The place of the first range that ends at or after `number`. */
static size_t first_reaching(const struct rangeset *set, uint32_t number)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (set->ranges[middle].end < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool rangeset_covers(const struct rangeset *set, struct range range)
{
	if (range.first >= range.end)
		return true;
	size_t at = first_reaching(set, range.end);

	return at < set->count && set->ranges[at].first <= range.first;
}

bool rangeset_contains(const struct rangeset *set, uint32_t number)
{
	return rangeset_covers(set, (struct range){number, number + 1});
}

bool rangeset_add_range(struct rangeset *set, struct range range)
{
	if (rangeset_covers(set, range))
		return false;
	size_t from = first_reaching(set, range.first), to = from;

	for (; to < set->count && set->ranges[to].first <= range.end; to++) {
		range.first = MIN(range.first, set->ranges[to].first);
		range.end = MAX(range.end, set->ranges[to].end);
	}
	RESERVE(set->ranges, set->capacity, set->count + 1);
	memmove(set->ranges + from + 1, set->ranges + to, (set->count - to) * sizeof(range));
	set->ranges[from] = range;
	set->count = set->count + 1 - (to - from);
	return true;
}

bool rangeset_add(struct rangeset *set, uint32_t number)
{
	return rangeset_add_range(set, (struct range){number, number + 1});
}

bool rangeset_add_set(struct rangeset *set, const struct rangeset *other)
{
	bool grew = false;

	for (size_t i = 0; i < other->count; i++)
		grew |= rangeset_add_range(set, other->ranges[i]);
	return grew;
}

void rangeset_subtract(struct rangeset *set, const struct rangeset *other)
{
	struct rangeset rest = {0};

	for (size_t i = 0; i < set->count; i++) {
		struct range left = set->ranges[i];

		for (size_t cut = first_reaching(other, left.first);
		     cut < other->count && other->ranges[cut].first < left.end; cut++) {
			rangeset_add_range(&rest,
					   (struct range){left.first, other->ranges[cut].first});
			left.first = other->ranges[cut].end;
		}
		rangeset_add_range(&rest, left);
	}
	rangeset_release(set);
	*set = rest;
}

void rangeset_remove(struct rangeset *set, uint32_t number)
{
	struct range one = {number, number + 1};

	rangeset_subtract(set, &(struct rangeset){.ranges = &one, .count = 1});
}

void rangeset_add_within(struct rangeset *set, const struct rangeset *other, struct range within)
{
	for (size_t i = first_reaching(other, within.first);
	     i < other->count && other->ranges[i].first < within.end; i++)
		rangeset_add_range(set, (struct range){MAX(other->ranges[i].first, within.first),
						       MIN(other->ranges[i].end, within.end)});
}

bool rangeset_add_common(struct rangeset *set, const struct rangeset *a, const struct rangeset *b)
{
	uint32_t before = rangeset_size(set);

	for (size_t i = 0; i < a->count; i++)
		rangeset_add_within(set, b, a->ranges[i]);
	return rangeset_size(set) > before;
}

uint32_t rangeset_add_lowest(struct rangeset *set, const struct rangeset *other, uint32_t count)
{
	for (size_t i = 0; i < other->count && count; i++) {
		struct range range = other->ranges[i];
		uint32_t length = MIN(range.end - range.first, count);

		rangeset_add_range(set, (struct range){range.first, range.first + length});
		count -= length;
	}
	return count;
}

bool rangeset_equals(const struct rangeset *a, const struct rangeset *b)
{
	return a->count == b->count &&
	       (!a->count || memcmp(a->ranges, b->ranges, a->count * sizeof(*a->ranges)) == 0);
}

bool rangeset_overlaps(const struct rangeset *a, const struct rangeset *b)
{
	for (size_t i = 0; i < a->count; i++) {
		size_t at = first_reaching(b, a->ranges[i].first + 1);

		if (at < b->count && b->ranges[at].first < a->ranges[i].end)
			return true;
	}
	return false;
}

uint32_t rangeset_size(const struct rangeset *set)
{
	uint32_t size = 0;

	for (size_t i = 0; i < set->count; i++)
		size += set->ranges[i].end - set->ranges[i].first;
	return size;
}

char *rangeset_format(const struct rangeset *set)
{
	struct buffer text = {0};

	for (size_t i = 0; i < set->count; i++) {
		struct range range = set->ranges[i];

		buffer_printf(&text, "%s%u", i ? "," : "", range.first);
		if (range.end - range.first > 1)
			buffer_printf(&text, "-%u", range.end - 1);
	}
	return buffer_take_text(&text);
}

uint32_t *rangeset_words(const struct rangeset *set, size_t *word_count)
{
	*word_count = 2 * set->count;
	return (uint32_t *)set->ranges;
}

int rangeset_view(struct rangeset *view, uint32_t *words, size_t word_count, uint32_t bound)
{
	if (word_count % 2)
		return -EINVAL;
	for (size_t i = 0; i < word_count; i++) {
		if (words[i] > bound || (i && words[i] <= words[i - 1]))
			return -EINVAL;
	}
	*view = (struct rangeset){.ranges = (struct range *)words, .count = word_count / 2};
	return 0;
}
