/* Sums by key. */
#include <search.h>
#include <string.h>

#include "cli/acct/report/survey.h"

struct entry_of_line {
	const char *order;
	size_t place;
};

static int by_order(const void *a, const void *b)
{
	return strcmp(((const struct entry_of_line *)a)->order,
		      ((const struct entry_of_line *)b)->order);
}

void lines_release(struct lines *lines)
{
	tdestroy(lines->index, free);
	while (lines->count)
		free(lines->items[--lines->count].order);
	free(lines->items);
}

void lines_add(struct lines *lines, struct line part)
{
	struct entry_of_line key = {part.order, lines->count};
	struct entry_of_line **found = tfind(&key, &lines->index, by_order);

	if (!found) {
		RESERVE(lines->items, lines->capacity, lines->count + 1);
		lines->items[lines->count++] = part;
		tsearch(xmemdup(&key, sizeof(key)), &lines->index, by_order);
		return;
	}
	struct line *line = &lines->items[(*found)->place];

	line->used += part.used;
	line->charged += part.charged;
	line->unused += part.unused;
	line->jobs += part.jobs;
	for (size_t i = 0; i < MOST_SIZE_CLASSES; i++)
		line->by_size[i] += part.by_size[i];
	free(part.order);
}

void lines_sort(struct lines *lines, int (*compare)(const void *, const void *))
{
	tdestroy(TAKE(lines->index), free);
	if (lines->count)
		qsort(lines->items, lines->count, sizeof(*lines->items), compare);
}
