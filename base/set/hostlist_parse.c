/*
 * Reads host list expressions. The whole expression is checked and measured before a name is made,
 * so one that stands for too many is refused in the time it takes to read it.
 */
#include "base/set/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SEPARATORS ", \t\r\n"
enum { QUOTED_LENGTH = 60 };

/* "08-12" or "7" between brackets. The digits of the first number give the padding. */
struct span {
	uint64_t first, last;
	int width;
};

struct totals {
	uint64_t names, stems;
};

static size_t literal_length(const char *text)
{
	return strcspn(text, SEPARATORS "[]");
}

static int digits_of(uint64_t number)
{
	int digits = 1;

	while (number /= 10)
		digits++;
	return digits;
}

/* Returns the number of digits read. */
static int read_number(const char **cursor, uint64_t *number, struct error *error)
{
	int digits = 0;

	for (*number = 0; isdigit((unsigned char)**cursor); (*cursor)++) {
		if (++digits > HOSTLIST_MAX_DIGITS)
			return FAIL(error, EINVAL, "a number has more than %d digits",
				    HOSTLIST_MAX_DIGITS);
		*number = *number * 10 + (**cursor - '0');
	}
	if (!**cursor)
		return FAIL(error, EINVAL, "a [ has no ]");
	if (!digits || !strchr(",-]", **cursor))
		return FAIL(error, EINVAL, "brackets take numbers and ranges, as in cn[1-4,7]");
	return digits;
}

/* Moves from the '[' or ',' before a span to the ',' or ']' after it. */
static int read_span(const char **cursor, struct span *span, struct error *error)
{
	(*cursor)++;
	span->width = read_number(cursor, &span->first, error);
	span->last = span->first;
	if (span->width < 0)
		return span->width;
	if (**cursor != '-')
		return 0;
	(*cursor)++;
	if (read_number(cursor, &span->last, error) < 0)
		return -EINVAL;
	if (**cursor == '-')
		return FAIL(error, EINVAL, "a range has two ends, as in cn[1-4]");
	if (span->last < span->first)
		return FAIL(error, EINVAL, "the range %" PRIu64 "-%" PRIu64 " runs backwards",
			    span->first, span->last);
	return 0;
}

/* Counts stop just past the limit, so that neither sums nor products overflow. */
static uint64_t capped(uint64_t count)
{
	return MIN(count, HOSTLIST_MAX_NAMES + 1);
}

struct group_size {
	uint64_t numbers, spans;
	int widest;
};

static int measure_group(const char **cursor, struct group_size *size, struct error *error)
{
	*size = (struct group_size){0};
	while (**cursor != ']') {
		struct span span;

		if (read_span(cursor, &span, error) < 0)
			return -EINVAL;
		size->numbers = capped(size->numbers + span.last - span.first + 1);
		size->spans++;
		size->widest = MAX(size->widest, MAX(span.width, digits_of(span.last)));
	}
	(*cursor)++;
	return 0;
}

static int measure_term(const char **cursor, struct totals *totals, struct error *error)
{
	uint64_t names = 1, stems = 0;
	size_t longest = 0;

	while (!strchr(SEPARATORS, **cursor)) {
		size_t length = literal_length(*cursor);
		struct group_size group = {.numbers = 1, .spans = 1};

		*cursor += length;
		if (**cursor == ']')
			return FAIL(error, EINVAL, "a ] has no [");
		if (**cursor == '[' && measure_group(cursor, &group, error) < 0)
			return -EINVAL;
		longest += length + group.widest;
		stems = names > 1 ? names * group.spans : 0;
		names = capped(names * group.numbers);
	}
	if (longest >= HOST_NAME_SIZE)
		return FAIL(error, EINVAL, "a name is longer than %d characters",
			    HOST_NAME_SIZE - 1);
	totals->names += names;
	totals->stems += stems;
	if (totals->names > HOSTLIST_MAX_NAMES)
		return FAIL(error, E2BIG, "it has more than %d names", HOSTLIST_MAX_NAMES);
	if (totals->stems > HOSTLIST_MAX_STEMS)
		return FAIL(error, E2BIG, "brackets inside its names make more than %d ranges",
			    HOSTLIST_MAX_STEMS);
	return 0;
}

/* The name being spelt. Measuring has shown that it fits. */
struct spelling {
	struct hostlist *list;
	char name[HOST_NAME_SIZE];
};

static size_t spell_number(struct spelling *spelling, size_t length, uint64_t number, int width)
{
	return length + snprintf(spelling->name + length, HOST_NAME_SIZE - length, "%0*" PRIu64,
				 width, number);
}

/* Adds a span that ends the name: one range for each count of digits. */
static void add_final_span(struct spelling *spelling, size_t length, struct span span)
{
	for (uint64_t power = 10; span.first <= span.last; power *= 10) {
		if (span.first >= power)
			continue;
		uint64_t end = MIN(power, span.last + 1);

		spell_number(spelling, length, span.first, span.width);
		hostlist_append_range(spelling->list, spelling->name, end - span.first);
		span.first = end;
	}
}

/* Adds each name made of the `length` characters spelt and the `rest` of a term; returns its end.
 */
static const char *add_names(struct spelling *spelling, size_t length, const char *rest)
{
	size_t literal = literal_length(rest);

	memcpy(spelling->name + length, rest, literal);
	length += literal;
	rest += literal;
	if (*rest != '[') {
		spelling->name[length] = '\0';
		hostlist_append(spelling->list, spelling->name);
		return rest;
	}
	const char *after = strchr(rest, ']') + 1, *end = after;

	for (struct span span; *rest != ']' && read_span(&rest, &span, NULL) == 0;) {
		if (strchr(SEPARATORS, *after)) {
			add_final_span(spelling, length, span);
			continue;
		}
		for (uint64_t number = span.first; number <= span.last; number++)
			end = add_names(spelling,
					spell_number(spelling, length, number, span.width), after);
	}
	return end;
}

/* Moves to the next term, if there is one. */
static bool find_term(const char **cursor)
{
	*cursor += strspn(*cursor, SEPARATORS);
	return **cursor;
}

int hostlist_parse(const char *expression, struct hostlist **list, struct error *error)
{
	struct totals totals = {0};

	for (const char *cursor = expression; find_term(&cursor);) {
		const char *term = cursor;
		int result = measure_term(&cursor, &totals, error);

		if (result < 0) {
			const char *quoted = strlen(expression) > QUOTED_LENGTH ? term : expression;

			error_prefix(error, "invalid host list \"%s%.*s%s\"",
				     quoted > expression ? "..." : "", QUOTED_LENGTH, quoted,
				     strlen(quoted) > QUOTED_LENGTH ? "..." : "");
			return result;
		}
	}
	struct spelling spelling = {.list = hostlist_create()};

	for (const char *cursor = expression; find_term(&cursor);)
		cursor = add_names(&spelling, 0, cursor);
	*list = spelling.list;
	return 0;
}
