/* Sorts rows by one key after another, from the last to the first, reading each value once. */
#include "cli/table/sort.h"

#include <string.h>

#include "base/text/strings.h"

void sort_release(struct sort *sort)
{
	free(sort->keys);
	*sort = (struct sort){0};
}

static const struct column *find_column(const struct column_set *set, const char *word,
					size_t length)
{
	for (const struct column *column = set->columns; column->name; column++)
		if (length == 1 ? column->letter == *word
				: !strncasecmp(column->name, word, length) && !column->name[length])
			return column;
	return NULL;
}

int sort_parse(struct sort *sort, const struct column_set *set, const char *text,
	       struct error *error)
{
	while (*(text += strspn(text, ","))) {
		struct sort_key key = {.descending = *text == '-'};

		text += *text == '-' || *text == '+';

		/* A name may have a '-' in it. */
		size_t length = strcspn(text, ",+");

		if (!find_column(set, text, length))
			length = strcspn(text, ",+-");
		key.column = find_column(set, text, length);
		if (!key.column)
			return FAIL(error, EINVAL,
				    "Invalid sort specification: there is no field '%.*s'; see "
				    "--helpformat",
				    (int)MIN(length, 64), text);
		RESERVE(sort->keys, sort->capacity, sort->count + 1);
		sort->keys[sort->count++] = key;
		text += length;
	}
	return 0;
}

unsigned sort_traits(const struct sort *sort)
{
	unsigned traits = 0;

	for (size_t i = 0; i < sort->count; i++)
		traits |= sort->keys[i].column->traits;
	return traits;
}

enum rank { RANK_NUMBER, RANK_TEXT, RANK_ABSENT };

/* That of some neighbouring rows. They move as one, and a long queue has few such runs. */
struct value {
	union {
		int64_t number;
		const char *text;
	};
	enum rank rank;
	uint32_t place, row_count;
};

static int compare_values(const struct value *a, const struct value *b)
{
	if (a->rank != b->rank)
		return (int)a->rank - (int)b->rank;
	if (a->rank == RANK_TEXT)
		return a->text == b->text ? 0 : strverscmp(a->text, b->text);
	return (a->number > b->number) - (a->number < b->number);
}

static int compare(const void *first, const void *second, void *key)
{
	const struct value *a = first, *b = second;
	int order =
		((struct sort_key *)key)->descending ? compare_values(b, a) : compare_values(a, b);

	return order ?: (a->place > b->place) - (a->place < b->place);
}

/* Neighbours mostly have the same text, and then share a copy. */
static struct value read_value(const struct column *column, const void *row, struct cell *cell,
			       struct strings *texts)
{
	const char *text = column_read(column, row, cell);

	if (cell->kind == CELL_ABSENT)
		return (struct value){.rank = RANK_ABSENT};
	if (cell->kind != CELL_TEXT)
		return (struct value){.rank = RANK_NUMBER, .number = cell->number};
	if (!texts->count || strcmp(texts->items[texts->count - 1], text) != 0)
		strings_add(texts, xstrdup(text));
	return (struct value){.rank = RANK_TEXT, .text = texts->items[texts->count - 1]};
}

static void sort_by(struct sort_key key, char *rows, size_t count, size_t size)
{
	AUTO_STRINGS struct strings texts = {0};
	AUTO_CELL struct cell cell = {0};
	AUTO_FREE struct value *runs = NULL;
	size_t run_count = 0, capacity = 0;
	bool is_sorted = true;

	for (size_t i = 0; i < count; i++) {
		struct value value = read_value(key.column, rows + i * size, &cell, &texts);
		int order = i ? compare_values(&runs[run_count - 1], &value) : 0;

		is_sorted &= key.descending ? order >= 0 : order <= 0;
		if (!i || order) {
			value.place = i;
			RESERVE(runs, capacity, run_count + 1);
			runs[run_count++] = value;
		}
		runs[run_count - 1].row_count++;
	}
	if (is_sorted)
		return;
	AUTO_FREE char *before = xmemdup(rows, count * size);

	qsort_r(runs, run_count, sizeof(*runs), compare, &key);
	for (size_t i = 0; i < run_count; i++)
		rows = mempcpy(rows, before + runs[i].place * size, runs[i].row_count * size);
}

void sort_rows(const struct sort *sort, void *rows, size_t count, size_t row_size)
{
	for (size_t i = sort->count; count > 1 && i-- > 0;)
		sort_by(sort->keys[i], rows, count, row_size);
}
