/* A number for each node, as runs of equal values. */
#include "base/set/runs.h"

#include <errno.h>
#include <limits.h>

#include "base/buffer.h"

_Static_assert(sizeof(struct run) == 2 * sizeof(uint32_t), "a run is two words");

void runs_release(struct runs *runs)
{
	free(runs->items);
	*runs = (struct runs){0};
}

void runs_append(struct runs *runs, uint32_t value)
{
	if (runs->count && runs->items[runs->count - 1].value == value) {
		runs->items[runs->count - 1].length++;
		return;
	}
	RESERVE(runs->items, runs->capacity, runs->count + 1);
	runs->items[runs->count++] = (struct run){.value = value, .length = 1};
}

uint32_t runs_length(const struct runs *runs)
{
	uint32_t length = 0;

	for (size_t i = 0; i < runs->count; i++)
		length += runs->items[i].length;
	return length;
}

uint32_t runs_value(const struct runs *runs, uint32_t index)
{
	for (size_t i = 0; i < runs->count; i++) {
		if (index < runs->items[i].length)
			return runs->items[i].value;
		index -= runs->items[i].length;
	}
	return 0;
}

uint32_t runs_sum_before(const struct runs *runs, uint32_t index)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < runs->count && index; i++) {
		uint32_t taken = MIN(index, runs->items[i].length);

		sum += taken * runs->items[i].value;
		index -= taken;
	}
	return sum;
}

uint32_t runs_sum(const struct runs *runs)
{
	return runs_sum_before(runs, UINT32_MAX);
}

uint32_t runs_index_of(const struct runs *runs, uint32_t position)
{
	uint32_t index = 0;

	for (size_t i = 0; i < runs->count; i++) {
		struct run run = runs->items[i];

		if (run.value && position / run.value < run.length)
			return index + position / run.value;
		position -= run.value * run.length;
		index += run.length;
	}
	return index;
}

char *runs_format(const struct runs *runs)
{
	struct buffer text = {0};

	for (size_t i = 0; i < runs->count; i++) {
		buffer_printf(&text, "%s%u", i ? "," : "", runs->items[i].value);
		if (runs->items[i].length > 1)
			buffer_printf(&text, "(x%u)", runs->items[i].length);
	}
	return buffer_take_text(&text);
}

uint32_t *runs_words(const struct runs *runs, size_t *word_count)
{
	*word_count = 2 * runs->count;
	return (uint32_t *)runs->items;
}

struct runs runs_borrow(uint32_t *words, size_t word_count)
{
	return (struct runs){.items = (struct run *)words, .count = word_count / 2};
}

int runs_view(struct runs *view, uint32_t *words, size_t word_count, uint32_t length)
{
	uint64_t seen = 0, sum = 0;

	if (word_count % 2)
		return -EINVAL;
	for (size_t i = 0; i < word_count; i += 2) {
		seen += words[i + 1];
		sum += (uint64_t)words[i] * words[i + 1];
		if (!words[i + 1] || sum > INT_MAX)
			return -EINVAL;
	}
	if (seen != length)
		return -EINVAL;
	*view = runs_borrow(words, word_count);
	return 0;
}
