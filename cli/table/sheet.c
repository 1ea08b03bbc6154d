/* Choosing fields by name, and printing them. */
#include "cli/table/sheet.h"

#include <stdio.h>
#include <string.h>

#include "base/text/nearest.h"
#include "base/text/number.h"
#include "cli/options/values.h"
#include "cli/table/json.h"
#include "cli/table/text.h"

enum { MOST_WIDTH = 1024, FLUSH_SIZE = 32 * KIB };

static const struct option_spec options[] = {
	{"noheader", 'n', NULL, "leave out the header",
	 SETS(option_set_flag, struct sheet_style, no_header)},
	{"parsable", 'p', NULL, "put '|' after each field",
	 SETS(option_set_flag, struct sheet_style, parsable)},
	{"parsable2", 'P', NULL, "put '|' between fields",
	 SETS(option_set_flag, struct sheet_style, parsable_bare)},
	{"delimiter", 0, "TEXT", "with those, use this in place of '|'",
	 SETS(option_set_text, struct sheet_style, delimiter)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct sheet_style, json)},
	{0},
};

const struct option_group sheet_group = {"Output", options, OPTIONS_OBEYED};

const char *sheet_field_read(const struct sheet_field *field, const void *row, struct cell *cell)
{
	cell->kind = CELL_TEXT;
	buffer_clear(&cell->text);
	field->get(field, row, cell);
	return buffer_text(&cell->text);
}

void sheet_fields_add(struct sheet_fields *fields, struct sheet_field field)
{
	RESERVE(fields->items, fields->capacity, fields->count + 2);
	fields->items[fields->count++] = field;
	fields->items[fields->count] = (struct sheet_field){0};
}

void sheet_release(struct sheet *sheet)
{
	free(sheet->columns);
}

void sheet_add_column(struct sheet *sheet, const struct sheet_field *field, int width)
{
	RESERVE(sheet->columns, sheet->capacity, sheet->count + 1);
	sheet->columns[sheet->count++] = (struct sheet_column){field, width ?: field->width};
}

enum match { MATCH_NONE, MATCH_BEGINNING, MATCH_WHOLE };

static enum match match_names(const char *names, const char *typed)
{
	size_t length = strlen(typed);
	enum match best = MATCH_NONE;

	for (; names && *names; names += *names == '|') {
		size_t whole = strcspn(names, "|");

		if (length <= whole && strncasecmp(names, typed, length) == 0)
			best = MAX(best, length == whole ? MATCH_WHOLE : MATCH_BEGINNING);
		names += whole;
	}
	return best;
}

static const struct sheet_field *find_field(const struct sheet *sheet, const char *name,
					    struct error *error)
{
	struct nearest nearest = {.typed = name};
	const struct sheet_field *first = NULL;
	size_t matches = 0;

	for (const struct sheet_field *field = sheet->fields; field->name; field++) {
		enum match match =
			MAX(match_names(field->name, name), match_names(field->aliases, name));

		if (match == MATCH_WHOLE)
			return field;
		if (match && !matches++)
			first = field;
	}
	if (matches == 1 || (matches && sheet->takes_first_match))
		return first;
	for (const struct sheet_field *field = sheet->fields; field->name; field++)
		nearest_offer(&nearest, field->name);
	if (match_names(sheet->lacking, name) == MATCH_WHOLE)
		error_set(error, "the field %s is not supported; see --helpformat", name);
	else if (nearest.best)
		error_set(error, "unknown field '%.64s'; did you mean %s?", name, nearest.best);
	else
		error_set(error, "unknown field '%.64s'; see --helpformat", name);
	return NULL;
}

static int choose_one(struct sheet *sheet, char *item, struct error *error)
{
	const char *name = strsep(&item, "%");
	bool is_left = item && *item == '-';
	const struct sheet_field *field = sheet->fields;
	uint64_t width = 0;
	int result = item ? number_parse(item + is_left, 1, MOST_WIDTH, &width, error) : 0;
	int signed_width = is_left ? -(int)width : (int)width;

	if (result < 0) {
		error_prefix(error, "the width of %s", name);
		return result;
	}
	if (strcasecmp(name, "all") == 0) {
		for (; field->name; field++)
			sheet_add_column(sheet, field, signed_width);
		return 0;
	}
	field = find_field(sheet, name, error);
	if (!field)
		return -EINVAL;
	sheet_add_column(sheet, field, signed_width);
	return 0;
}

int sheet_choose(struct sheet *sheet, const char *names, struct error *error)
{
	AUTO_FREE char *copy = xstrdup(names);
	int result = 0;

	for (char *rest = copy, *item; result == 0 && (item = strsep(&rest, ", "));) {
		if (*item)
			result = choose_one(sheet, item, error);
	}
	if (result == 0 && !sheet->count)
		return FAIL(error, EINVAL, "the format names no field");
	return result;
}

static void append_repeated(struct buffer *out, char letter, size_t count)
{
	memset(buffer_reserve(out, count), letter, count);
	buffer_commit(out, count);
}

/* Text that is too long ends in '+'. A number is never cut: the rest would read as another. */
static void append_aligned(struct buffer *out, struct buffer *scratch, const char *text, int width,
			   bool may_cut)
{
	size_t room = abs(width);

	buffer_clear(scratch);
	size_t taken = text_append_printable(scratch, text, SIZE_MAX);

	if (may_cut && taken > room) {
		buffer_clear(scratch);
		taken = text_append_printable(scratch, text, room - 1) + 1;
		buffer_append_text(scratch, "+");
	}
	size_t padding = room - MIN(taken, room);

	append_repeated(out, ' ', width > 0 ? padding : 0);
	buffer_append_text(out, buffer_text(scratch));
	append_repeated(out, ' ', 1 + (width > 0 ? 0 : padding));
}

struct printer {
	const struct sheet *sheet;
	const struct sheet_style *style;
	struct buffer out, scratch;
	struct cell cell;
};

/* The header, for no row. */
static void append_line(struct printer *printer, const void *row)
{
	const struct sheet_style *style = printer->style;

	for (size_t i = 0; i < printer->sheet->count; i++) {
		const struct sheet_column *column = &printer->sheet->columns[i];
		const char *text = row ? sheet_field_read(column->field, row, &printer->cell)
				       : column->field->header ?: column->field->name;

		if (sheet_is_for_people(style)) {
			append_aligned(&printer->out, &printer->scratch, text, column->width,
				       !row || printer->cell.kind != CELL_NUMBER);
			continue;
		}
		text_append_printable(&printer->out, text, SIZE_MAX);
		if (!style->parsable_bare || i + 1 < printer->sheet->count)
			buffer_append_text(&printer->out, style->delimiter ?: "|");
	}
	buffer_append_text(&printer->out, "\n");
}

static void append_rule(struct printer *printer)
{
	for (size_t i = 0; i < printer->sheet->count; i++) {
		append_repeated(&printer->out, '-', abs(printer->sheet->columns[i].width));
		buffer_append_text(&printer->out, " ");
	}
	buffer_append_text(&printer->out, "\n");
}

static void flush(struct printer *printer)
{
	fputs(buffer_text(&printer->out), stdout);
	buffer_clear(&printer->out);
}

static json_t *row_as_json(struct printer *printer, const void *row)
{
	const struct cell *cell = &printer->cell;
	json_t *object = json_object();

	for (size_t i = 0; i < printer->sheet->count; i++) {
		const struct sheet_field *field = printer->sheet->columns[i].field;
		const char *text = sheet_field_read(field, row, &printer->cell);

		json_object_set_new(
			object, field->name,
			cell->kind == CELL_NUMBER || cell->kind == CELL_MOMENT
				? json_integer(cell->number)
			: cell->kind == CELL_FRACTION
				? json_real(strtod(text, NULL))
				: json_from_text(cell->kind == CELL_ABSENT ? NULL : text));
	}
	return object;
}

static void print_json(struct printer *printer, const char *rows, size_t count, size_t size)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, row_as_json(printer, rows + i * size));
	json_print(json_pack("{s:o}", printer->sheet->noun, list));
}

static void print_text(struct printer *printer, const char *rows, size_t count, size_t size)
{
	if (!printer->style->no_header)
		append_line(printer, NULL);
	if (!printer->style->no_header && sheet_is_for_people(printer->style))
		append_rule(printer);
	for (size_t i = 0; i < count; i++) {
		append_line(printer, rows + i * size);
		if (buffer_size(&printer->out) >= FLUSH_SIZE)
			flush(printer);
	}
	flush(printer);
}

void sheet_print(const struct sheet *sheet, const struct sheet_style *style, const void *rows,
		 size_t count, size_t size)
{
	struct printer printer = {.sheet = sheet, .style = style};

	(style->json ? print_json : print_text)(&printer, rows, count, size);
	buffer_release(&printer.out);
	buffer_release(&printer.scratch);
	cell_release(&printer.cell);
}
