/* The kinds of value that a cell can hold. */
#include "cli/table/column.h"

#include <math.h>

#include "base/clock.h"
#include "base/text/date.h"
#include "base/text/duration.h"

void cell_release(struct cell *cell)
{
	buffer_release(&cell->text);
}

static void fill(struct cell *cell, enum cell_kind kind, const char *text, int64_t number)
{
	cell->kind = kind;
	cell->number = number;
	buffer_append_text(&cell->text, text);
}

void cell_text(struct cell *cell, const char *text)
{
	fill(cell, CELL_TEXT, text, 0);
}

void cell_absent(struct cell *cell, const char *word)
{
	fill(cell, CELL_ABSENT, word, 0);
}

void cell_text_or(struct cell *cell, const char *text, const char *word)
{
	if (text && *text)
		cell_text(cell, text);
	else
		cell_absent(cell, word);
}

void cell_or_null(struct cell *cell, const char *text)
{
	cell_text_or(cell, text, "(null)");
}

void cell_number(struct cell *cell, int64_t number)
{
	/* By hand, since printf would take a third of the time of a long table. */
	char text[20], *const end = text + sizeof(text), *first = end;
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

	do
		*--first = (char)('0' + rest % 10);
	while (rest /= 10);
	if (number < 0)
		*--first = '-';
	cell->kind = CELL_NUMBER;
	cell->number = number;
	buffer_append(&cell->text, first, end - first);
}

void cell_fraction(struct cell *cell, double value, int decimals)
{
	cell->kind = isfinite(value) ? CELL_FRACTION : CELL_ABSENT;
	cell->number = (int64_t)(MIN(value, 1e9) * 1e9);
	buffer_printf(&cell->text, "%.*f", decimals, value);
}

void cell_duration(struct cell *cell, uint32_t seconds, const char *unlimited)
{
	char text[DURATION_TEXT_SIZE];

	if (seconds == DURATION_UNLIMITED)
		cell_absent(cell, unlimited);
	else if (seconds == 0) /* as all of a long queue's are */
		fill(cell, CELL_NUMBER, "0:00", 0);
	else
		fill(cell, CELL_NUMBER, duration_format(seconds, text), seconds);
}

void cell_full_duration(struct cell *cell, uint32_t seconds, const char *unlimited)
{
	enum { MINUTE = 60, HOUR = 60 * MINUTE };

	if (seconds < HOUR)
		buffer_append_text(&cell->text, seconds < 10 * MINUTE ? "00:0" : "00:");
	else if (seconds < 10 * HOUR)
		buffer_append_text(&cell->text, "0");
	cell_duration(cell, seconds, unlimited);
}

void cell_moment(struct cell *cell, int64_t moment, const char *unknown)
{
	char text[DATE_TEXT_SIZE];

	if (moment == 0)
		cell_absent(cell, unknown);
	else
		fill(cell, CELL_MOMENT, date_format(moment / SECOND, text), moment / SECOND);
}

const char *column_read(const struct column *column, const void *row, struct cell *cell)
{
	cell->kind = CELL_TEXT;
	buffer_clear(&cell->text);
	column->get(row, cell);
	return buffer_text(&cell->text);
}
