/* Rows as lines of aligned text, or as JSON. Either way only one row is in memory at a time. */
#include "cli/table/print.h"

#include <jansson.h>
#include <string.h>

#include "cli/table/text.h"

/* Memory that one row after another uses. */
struct scratch {
	struct cell cell;
	struct buffer value, line;
};

static void scratch_release(struct scratch *scratch)
{
	cell_release(&scratch->cell);
	buffer_release(&scratch->value);
	buffer_release(&scratch->line);
}
#define AUTO_SCRATCH __attribute__((cleanup(scratch_release)))

/* Leaves a field's value in `scratch->value`, or its header for no row. Returns its columns. */
static size_t render(const struct field *field, const void *row, struct scratch *scratch)
{
	const char *text =
		row ? column_read(field->column, row, &scratch->cell) : field->column->header;
	bool whole = field->fitted || !field->width || (row && scratch->cell.kind == CELL_NUMBER);

	buffer_clear(&scratch->value);
	return text_append_printable(&scratch->value, text, whole ? SIZE_MAX : field->width);
}

static void fit(struct field *field, struct rows rows, struct scratch *scratch)
{
	size_t width = render(field, NULL, scratch);

	for (size_t i = 0; i < rows.count; i++) {
		size_t needed = render(field, rows_at(rows, i), scratch);

		width = MAX(width, needed);
	}
	field->width = MAX(field->width, width);
}

static void append_field(const struct field *field, const void *row, struct scratch *scratch)
{
	size_t columns = render(field, row, scratch);
	size_t padding = field->width > columns ? field->width - columns : 0;
	size_t size = buffer_size(&scratch->value);
	uint8_t *room = buffer_reserve(&scratch->line, size + padding);

	memset(field->right ? room : room + size, ' ', padding);
	if (size)
		memcpy(field->right ? room + padding : room, buffer_data(&scratch->value), size);
	buffer_commit(&scratch->line, size + padding);
}

static void print_line(const struct format *format, const void *row, struct scratch *scratch,
		       FILE *out)
{
	buffer_clear(&scratch->line);
	for (size_t i = 0; i < format->count; i++) {
		if (format->fields[i].column)
			append_field(&format->fields[i], row, scratch);
		buffer_append_text(&scratch->line, format->fields[i].text);
	}
	buffer_append_text(&scratch->line, "\n");
	fputs(buffer_text(&scratch->line), out);
}

void print_table(struct format *format, struct rows rows, bool with_header, FILE *out)
{
	AUTO_SCRATCH struct scratch scratch = {0};

	for (size_t i = 0; i < format->count; i++)
		if (format->fields[i].fitted)
			fit(&format->fields[i], rows, &scratch);
	if (with_header)
		print_line(format, NULL, &scratch, out);
	for (size_t i = 0; i < rows.count; i++)
		print_line(format, rows_at(rows, i), &scratch, out);
}

static json_t *value_as_json(const struct column *column, const void *row, struct scratch *scratch)
{
	const char *text = column_read(column, row, &scratch->cell);

	if (scratch->cell.kind == CELL_ABSENT)
		return json_null();
	if (scratch->cell.kind == CELL_FRACTION)
		return json_real((double)scratch->cell.number / 1e9);
	if (scratch->cell.kind != CELL_TEXT)
		return json_integer(scratch->cell.number);
	buffer_clear(&scratch->value);
	text_append_valid(&scratch->value, text);
	return json_string(buffer_text(&scratch->value));
}

static void print_object(const struct format *format, const void *row, struct scratch *scratch,
			 FILE *out)
{
	json_t *object = json_object();

	for (size_t i = 0; i < format->count; i++) {
		const struct column *column = format->fields[i].column;

		json_object_set_new(object, column->key, value_as_json(column, row, scratch));
	}
	json_dumpf(object, out, 0);
	json_decref(object);
}

void print_json(const struct format *format, struct rows rows, FILE *out)
{
	AUTO_SCRATCH struct scratch scratch = {0};

	json_set_alloc_funcs(xmalloc, free);
	fprintf(out, "{\"%s\": [", format->set->noun);
	for (size_t i = 0; i < rows.count; i++) {
		fputs(i ? ",\n  " : "\n  ", out);
		print_object(format, rows_at(rows, i), &scratch, out);
	}
	fputs(rows.count ? "\n]}\n" : "]}\n", out);
}

void print_json_lines(const struct format *format, struct rows rows, FILE *out)
{
	AUTO_SCRATCH struct scratch scratch = {0};

	json_set_alloc_funcs(xmalloc, free);
	for (size_t i = 0; i < rows.count; i++) {
		print_object(format, rows_at(rows, i), &scratch, out);
		fputc('\n', out);
	}
}

void print_all_as_json(const struct column_set *set, struct rows rows, FILE *out)
{
	AUTO_FORMAT struct format format = {0};

	format_take_keyed(&format, set);
	print_json(&format, rows, out);
}
