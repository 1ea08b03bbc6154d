/* Reads and writes lists of an array's tasks. */
#include "base/set/tasklist.h"

#include <inttypes.h>
#include <string.h>

#include "base/text/number.h"

/* Lists with strides may overlap, so the work is bounded apart from the result. */
enum { MOST_RANGES = TASKLIST_BOUND };

struct reading {
	const char *next;
	uint32_t bound;
	struct range *ranges; /* in any order */
	size_t count, capacity;
};

void tasklist_release(struct tasklist *list)
{
	rangeset_release(&list->tasks);
}

static bool take(struct reading *reading, char sign)
{
	reading->next += strspn(reading->next, " ");
	if (*reading->next != sign)
		return false;
	reading->next++;
	return true;
}

static bool take_number(struct reading *reading, uint64_t *number)
{
	reading->next += strspn(reading->next, " ");
	return number_scan(&reading->next, number);
}

static int read_item(struct reading *reading, struct error *error)
{
	uint64_t first = 0, stride = 1;

	if (!take_number(reading, &first))
		return FAIL(error, EINVAL, "a task's number is missing");
	uint64_t last = first;

	if (take(reading, '-') && (!take_number(reading, &last) || last < first))
		return FAIL(error, EINVAL,
			    "a range must end with a number, and not below its start");
	if (take(reading, ':') && (!take_number(reading, &stride) || !stride))
		return FAIL(error, EINVAL, "a step must be a number from 1");
	if (last >= reading->bound)
		return FAIL(error, ERANGE, "task %" PRIu64 " is not below the limit of %u", last,
			    reading->bound);
	uint32_t count = stride == 1 ? 1 : (last - first) / stride + 1;

	if (reading->count + count > MOST_RANGES)
		return FAIL(error, E2BIG, "it names over %d tasks", MOST_RANGES);
	RESERVE(reading->ranges, reading->capacity, reading->count + count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t task = first + i * stride;

		reading->ranges[reading->count++] =
			(struct range){task, (stride == 1 ? last : task) + 1};
	}
	return 0;
}

static int read_list(struct reading *reading, uint32_t *throttle, struct error *error)
{
	bool is_bracketed = take(reading, '[');
	uint64_t most = 0;
	int result;

	do
		result = read_item(reading, error);
	while (result == 0 && take(reading, ','));
	if (result < 0)
		return result;
	if (take(reading, '%') && !take_number(reading, &most))
		return FAIL(error, EINVAL, "%% must be followed by how many tasks may run at once");
	if ((is_bracketed && !take(reading, ']')) || !take(reading, '\0'))
		return FAIL(error, EINVAL, "it should read like 0-15, 1,3,5 or 0-99:3%%4");
	*throttle = MIN(most, TASKLIST_BOUND);
	return 0;
}

static int by_start(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

int tasklist_parse(const char *text, uint32_t bound, struct tasklist *list, struct error *error)
{
	struct reading reading = {.next = text, .bound = bound};
	int result = read_list(&reading, &list->throttle, error);

	if (result == 0) {
		qsort(reading.ranges, reading.count, sizeof(*reading.ranges), by_start);
		for (size_t i = 0; i < reading.count; i++)
			rangeset_add_range(&list->tasks, reading.ranges[i]);
	}
	free(reading.ranges);
	return result;
}

uint32_t tasklist_stride(const struct rangeset *tasks)
{
	const struct range *ranges = tasks->ranges;

	if (tasks->count < 2)
		return 1;
	uint32_t stride = ranges[1].first - ranges[0].first;

	for (size_t i = 0; i < tasks->count; i++)
		if (ranges[i].end != ranges[i].first + 1 ||
		    (i && ranges[i].first != ranges[i - 1].first + stride))
			return 1;
	return stride;
}

char *tasklist_format(const struct tasklist *list)
{
	const struct rangeset *tasks = &list->tasks;
	uint32_t stride = tasks->count > 2 ? tasklist_stride(tasks) : 1;
	AUTO_FREE char *text = stride == 1
				       ? rangeset_format(tasks)
				       : xasprintf("%u-%u:%u", tasks->ranges[0].first,
						   tasks->ranges[tasks->count - 1].first, stride);

	return list->throttle ? xasprintf("%s%%%u", text, list->throttle) : TAKE(text);
}
