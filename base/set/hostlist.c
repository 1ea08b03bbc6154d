/*
 * Holds, searches and writes host lists. A name is split into a prefix and the number at its end,
 * and all names of a range have as many digits, so each name has one form however it was written:
 * cn[8-11] is held as cn[8-9] and cn[10-11], and cn0[1-2] as cn[01-02].
 */
#include "base/set/hostlist.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

struct host_range {
	uint64_t first;
	uint32_t count;
	uint32_t index;	 /* of its first name in the list */
	uint32_t prefix; /* an offset into the list's prefixes */
	uint32_t digits; /* 0 for a name that ends in no number; the count is then 1 */
};

struct hostlist {
	struct host_range *ranges;
	size_t range_count, range_capacity;
	struct buffer prefixes; /* strings; neighbours with equal prefixes share one */
	uint32_t count;
	bool unsorted; /* some name does not come after the one before it */
};

/* One name, taken apart. */
struct host {
	const char *prefix;
	uint32_t digits;
	uint64_t number;
};

struct hostlist *hostlist_create(void)
{
	return NEW(struct hostlist);
}

void hostlist_destroy(struct hostlist *list)
{
	if (!list)
		return;
	free(list->ranges);
	buffer_release(&list->prefixes);
	free(list);
}

uint32_t hostlist_count(const struct hostlist *list)
{
	return list->count;
}

static struct host split_name(const char *name, char prefix[HOST_NAME_SIZE])
{
	size_t length = strlen(name);
	struct host host = {.prefix = prefix};

	assert(length < HOST_NAME_SIZE);
	for (uint64_t place = 1; length && host.digits < HOSTLIST_MAX_DIGITS; place *= 10) {
		if (!isdigit((unsigned char)name[length - 1]))
			break;
		host.number += place * (name[--length] - '0');
		host.digits++;
	}
	memcpy(prefix, name, length);
	prefix[length] = '\0';
	return host;
}

static struct host host_at(const struct hostlist *list, const struct host_range *range,
			   uint32_t offset)
{
	const char *prefixes = (const char *)buffer_data(&list->prefixes);

	return (struct host){prefixes + range->prefix, range->digits, range->first + offset};
}

/* Shorter numbers come first, which is numeric order unless paddings are mixed. */
static int compare_hosts(struct host a, struct host b)
{
	int order = strcmp(a.prefix, b.prefix);

	if (order)
		return order;
	if (a.digits != b.digits)
		return a.digits < b.digits ? -1 : 1;
	return (a.number > b.number) - (a.number < b.number);
}

/* Whether two names may stand in one range. */
static bool are_alike(struct host a, struct host b)
{
	return a.digits == b.digits && strcmp(a.prefix, b.prefix) == 0;
}

static void append(struct hostlist *list, struct host host, uint32_t count)
{
	struct host_range added = {host.number, count, list->count, buffer_size(&list->prefixes),
				   host.digits};

	list->count += count;
	if (list->range_count) {
		struct host_range *last = &list->ranges[list->range_count - 1];
		struct host previous = host_at(list, last, last->count - 1);

		if (are_alike(previous, host) && previous.number + 1 == host.number) {
			last->count += count;
			return;
		}
		list->unsorted |= compare_hosts(previous, host) >= 0;
		if (strcmp(previous.prefix, host.prefix) == 0)
			added.prefix = last->prefix;
	}
	if (added.prefix == buffer_size(&list->prefixes))
		buffer_append(&list->prefixes, host.prefix, strlen(host.prefix) + 1);
	RESERVE(list->ranges, list->range_capacity, list->range_count + 1);
	list->ranges[list->range_count++] = added;
}

void hostlist_append_range(struct hostlist *list, const char *first, uint32_t count)
{
	char prefix[HOST_NAME_SIZE];
	struct host host = split_name(first, prefix);

	assert(count == 1 || (count && host.digits));
	append(list, host, count);
}

void hostlist_append(struct hostlist *list, const char *name)
{
	hostlist_append_range(list, name, 1);
}

static const struct host_range *range_of_index(const struct hostlist *list, uint32_t index)
{
	size_t low = 0, high = list->range_count;

	assert(index < list->count);
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (list->ranges[middle].index <= index)
			low = middle;
		else
			high = middle;
	}
	return &list->ranges[low];
}

char *hostlist_name(const struct hostlist *list, uint32_t index, char name[HOST_NAME_SIZE])
{
	const struct host_range *range = range_of_index(list, index);
	struct host host = host_at(list, range, index - range->index);
	char *number = stpcpy(name, host.prefix);

	number[host.digits] = '\0';
	for (; host.digits; host.number /= 10)
		number[--host.digits] = (char)('0' + host.number % 10);
	return name;
}

/* In a sorted list, the position of the first range that does not end before `host`. */
static size_t search(const struct hostlist *list, struct host host)
{
	size_t low = 0, high = list->range_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct host_range *range = &list->ranges[middle];

		if (compare_hosts(host_at(list, range, range->count - 1), host) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int hostlist_find(const struct hostlist *list, const char *name)
{
	char prefix[HOST_NAME_SIZE];

	if (strnlen(name, HOST_NAME_SIZE) == HOST_NAME_SIZE)
		return -ENOENT;
	struct host host = split_name(name, prefix);
	size_t at = list->unsorted ? 0 : search(list, host);
	size_t end = list->unsorted ? list->range_count : MIN(at + 1, list->range_count);

	for (; at < end; at++) {
		const struct host_range *range = &list->ranges[at];
		uint64_t offset = host.number - range->first; /* wraps if it lies below */

		if (offset < range->count && are_alike(host_at(list, range, 0), host))
			return (int)(range->index + offset);
	}
	return -ENOENT;
}

static int compare_ranges(const void *a, const void *b, void *list)
{
	return compare_hosts(host_at(list, a, 0), host_at(list, b, 0));
}

void hostlist_sort_unique(struct hostlist *list)
{
	if (!list->unsorted)
		return;
	AUTO(hostlist) old = xmemdup(list, sizeof(*list));
	struct host last = {.prefix = "", .digits = UINT32_MAX}; /* like no real name */

	*list = (struct hostlist){0};
	qsort_r(old->ranges, old->range_count, sizeof(*old->ranges), compare_ranges, old);
	for (size_t i = 0; i < old->range_count; i++) {
		const struct host_range *range = &old->ranges[i];
		uint64_t repeats = 0;

		if (are_alike(last, host_at(old, range, 0)) && last.number >= range->first)
			repeats = last.number - range->first + 1;
		if (repeats >= range->count)
			continue;
		append(list, host_at(old, range, repeats), range->count - repeats);
		last = host_at(old, range, range->count - 1);
	}
}

/* Marks those that `all` has of `count` names from `host` on. Returns how many precede a gap. */
static uint32_t mark_range(const struct hostlist *all, struct host host, uint32_t count,
			   struct bitmap *indexes)
{
	uint64_t end = host.number + count;
	uint32_t unbroken = 0;

	for (size_t at = search(all, host); at < all->range_count; at++) {
		const struct host_range *range = &all->ranges[at];

		if (range->first >= end || !are_alike(host_at(all, range, 0), host))
			break;
		uint64_t first = MAX(range->first, host.number);
		uint32_t common = MIN(range->first + range->count, end) - first;

		bitmap_set_range(indexes, range->index + (first - range->first), common);
		if (first == host.number + unbroken)
			unbroken += common;
	}
	return unbroken;
}

uint32_t hostlist_mark(const struct hostlist *all, const struct hostlist *some,
		       struct bitmap *indexes)
{
	uint32_t missing = some->count;

	assert(!all->unsorted);
	for (size_t i = 0; i < some->range_count; i++) {
		const struct host_range *range = &some->ranges[i];
		uint32_t found = mark_range(all, host_at(some, range, 0), range->count, indexes);

		if (found < range->count)
			missing = MIN(missing, range->index + found);
	}
	return missing;
}

struct hostlist *hostlist_select(const struct hostlist *all, const struct bitmap *indexes)
{
	struct hostlist *list = hostlist_create();

	for (int first = bitmap_next(indexes, 0); first >= 0;) {
		uint32_t end = bitmap_next_clear(indexes, first);

		for (uint32_t index = first, count; index < end; index += count) {
			const struct host_range *range = range_of_index(all, index);

			count = MIN(end, range->index + range->count) - index;
			append(list, host_at(all, range, index - range->index), count);
		}
		first = bitmap_next(indexes, end);
	}
	return list;
}

/* Whether `next` carries on where `range` runs out of digits, as 10-12 does after 7-9. */
static bool carries_on(const struct host_range *range, const struct host_range *next)
{
	uint64_t power = 1;

	for (uint32_t i = 0; i < range->digits; i++)
		power *= 10;
	return range->first + range->count == power && next->first == power &&
	       next->digits == range->digits + 1;
}

/* Writes "1-3,7" for the ranges from `range` up to `end`. */
static void format_numbers(const struct host_range *range, const struct host_range *end,
			   struct buffer *text)
{
	for (const char *comma = ""; range < end; range++, comma = ",") {
		uint64_t first = range->first;

		buffer_printf(text, "%s%0*" PRIu64, comma, (int)range->digits, first);
		while (range + 1 < end && carries_on(range, range + 1))
			range++;
		uint64_t last = range->first + range->count - 1;

		if (last != first)
			buffer_printf(text, "-%0*" PRIu64, (int)range->digits, last);
	}
}

char *hostlist_format(const struct hostlist *list)
{
	struct buffer text = {0};

	for (size_t at = 0, end; at < list->range_count; at = end) {
		const struct host_range *range = &list->ranges[at];

		for (end = at + 1; range->digits && end < list->range_count; end++)
			if (!list->ranges[end].digits || list->ranges[end].prefix != range->prefix)
				break;
		bool several = end - at > 1 || range->count > 1;

		buffer_printf(&text, "%s%s%s", at ? "," : "", host_at(list, range, 0).prefix,
			      several ? "[" : "");
		if (range->digits)
			format_numbers(range, list->ranges + end, &text);
		if (several)
			buffer_append_text(&text, "]");
	}
	return buffer_take_text(&text);
}
