/* Rows as lines of aligned text, or as JSON. Only a few of them are in memory at a time. */
#include "cli/table/print.h"

#include <jansson.h>
#include <string.h>

#include "cli/table/text.h"

/* What a pipe holds: smaller writes would wake the reader more often. */
enum { BYTES_PER_WRITE = 64 * KIB };

/* Memory that one row after another uses. */
struct scratch {
	struct cell cell;
	struct buffer value, lines;
};

static void scratch_release(struct scratch *scratch)
{
	cell_release(&scratch->cell);
	buffer_release(&scratch->value);
	buffer_release(&scratch->lines);
}
#define AUTO_SCRATCH __attribute__((cleanup(scratch_release)))

/* Sets `value` to a field's printable value, or its header for no row. Returns its columns. */
static size_t render(const struct field *field, const void *row, struct scratch *scratch,
		     struct bytes *value)
{
	const char *text =
		row ? column_read(field->column, row, &scratch->cell) : field->column->header;
	bool whole = field->fitted || !field->width || (row && scratch->cell.kind == CELL_NUMBER);
	size_t limit = whole ? SIZE_MAX : field->width, columns = text_plain_length(text, limit);

	*value = (struct bytes){(const uint8_t *)text, columns};
	if (columns == limit || !text[columns])
		return columns;
	buffer_clear(&scratch->value);
	columns = text_append_printable(&scratch->value, text, limit);
	*value = buffer_bytes(&scratch->value);
	return columns;
}

static void fit(struct field *field, struct rows rows, struct scratch *scratch)
{
	struct bytes value;
	size_t width = render(field, NULL, scratch, &value);

	for (size_t i = 0; i < rows.count; i++) {
		size_t needed = render(field, rows_at(rows, i), scratch, &value);

		width = MAX(width, needed);
	}
	field->width = MAX(field->width, width);
}

static void append_field(const struct field *field, const void *row, struct scratch *scratch)
{
	struct bytes value;
	size_t columns = render(field, row, scratch, &value);
	size_t padding = field->width > columns ? field->width - columns : 0;
	uint8_t *room = buffer_reserve(&scratch->lines, value.size + padding);

	memset(field->right ? room : room + value.size, ' ', padding);
	if (value.size)
		memcpy(field->right ? room + padding : room, value.data, value.size);
	buffer_commit(&scratch->lines, value.size + padding);
}

static void append_line(const struct format *format, const void *row, struct scratch *scratch)
{
	for (const struct field *field = format->fields; field < format->fields + format->count;
	     field++) {
		if (field->column)
			append_field(field, row, scratch);
		buffer_append(&scratch->lines, field->text, field->text_length);
	}
	buffer_append_text(&scratch->lines, "\n");
}

static void write_lines(struct buffer *lines, FILE *out)
{
	if (buffer_size(lines))
		fwrite(buffer_data(lines), 1, buffer_size(lines), out);
	buffer_clear(lines);
}

void print_table(struct format *format, struct rows rows, bool with_header, FILE *out)
{
	AUTO_SCRATCH struct scratch scratch = {0};

	for (size_t i = 0; i < format->count; i++)
		if (format->fields[i].fitted)
			fit(&format->fields[i], rows, &scratch);
	if (with_header)
		append_line(format, NULL, &scratch);
	for (size_t i = 0; i < rows.count; i++) {
		append_line(format, rows_at(rows, i), &scratch);
		if (buffer_size(&scratch.lines) >= BYTES_PER_WRITE)
			write_lines(&scratch.lines, out);
	}
	write_lines(&scratch.lines, out);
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
