/* Prints rows as Key=Value records. */
#include "cli/table/record.h"

#include "cli/table/text.h"

void record_append(const struct column_set *set, const void *row, bool one_line,
		   struct buffer *record)
{
	AUTO_CELL struct cell cell = {0};

	for (const struct column *column = set->columns; column->name; column++) {
		const char *value = column_read(column, row, &cell);
		bool breaks = column->traits & RECORD_NEW_LINE && !one_line;

		if (cell.kind == CELL_ABSENT && !*value)
			continue;
		if (buffer_size(record))
			buffer_append_text(record, breaks ? "\n   " : " ");
		if (breaks && column->traits & RECORD_DEEPER)
			buffer_append_text(record, " ");
		buffer_printf(record, "%s=", column->name);
		text_append_printable(record, value, SIZE_MAX);
	}
}

static void print_each(const struct column_set *set, struct rows rows, bool one_line,
		       const char *ending, FILE *out)
{
	AUTO_BUFFER struct buffer record = {0};

	for (size_t i = 0; i < rows.count; i++) {
		buffer_clear(&record);
		record_append(set, rows_at(rows, i), one_line, &record);
		buffer_append_text(&record, ending);
		fputs(buffer_text(&record), out);
	}
}

void print_records(const struct column_set *set, struct rows rows, bool one_line, FILE *out)
{
	print_each(set, rows, one_line, one_line ? "\n" : "\n\n", out);
}

void print_compact_records(const struct column_set *set, struct rows rows, bool one_line, FILE *out)
{
	print_each(set, rows, one_line, "\n", out);
}
