/* Parses the two languages that choose columns. */
#include "cli/table/format.h"

#include <ctype.h>
#include <string.h>

#include "base/text/nearest.h"

enum { NAMED_FIELD_WIDTH = 20, MAX_FIELD_WIDTH = 1 << 16 };

void format_release(struct format *format)
{
	for (size_t i = 0; i < format->count; i++)
		free(format->fields[i].text);
	free(format->fields);
	*format = (struct format){0};
}

static void add_field(struct format *format, struct field field, const char *text, size_t length)
{
	field.text = xstrndup(text, length);
	field.text_length = length;
	RESERVE(format->fields, format->capacity, format->count + 1);
	format->fields[format->count++] = field;
}

static void add_every_column(struct format *format)
{
	for (const struct column *column = format->set->columns; column->name; column++)
		add_field(format, (struct field){.column = column}, "|", column[1].name ? 1 : 0);
}

void format_take_keyed(struct format *format, const struct column_set *set)
{
	format->set = set;
	for (const struct column *column = set->columns; column->name; column++)
		if (column->key)
			add_field(format, (struct field){.column = column}, "", 0);
}

/* Reads [.][WIDTH]. */
static int parse_width(const char **text, struct field *field, struct error *error)
{
	field->right = **text == '.';
	*text += field->right;
	for (field->width = 0; isdigit((unsigned char)**text); ++*text) {
		field->width = field->width * 10 + (**text - '0');
		if (field->width > MAX_FIELD_WIDTH)
			return FAIL(error, EINVAL, "a field may be at most %d wide",
				    MAX_FIELD_WIDTH);
	}
	return 0;
}

/* Reads what follows a '%', up to and with its letter. */
static int parse_letter(const struct column_set *set, const char **text, struct field *field,
			struct error *error)
{
	field->fitted = **text == '#';
	*text += field->fitted;

	int result = parse_width(text, field, error);

	if (result < 0)
		return result;
	if (!**text)
		return FAIL(error, EINVAL, "the format ends where a field's letter should be");
	for (field->column = set->columns; field->column->name; field->column++) {
		if (field->column->letter == **text) {
			++*text;
			return 0;
		}
	}
	return FAIL(error, ENOTSUP, "the field %%%c is not supported; see --helpformat", **text);
}

int format_parse_letters(struct format *format, const struct column_set *set, const char *text,
			 struct error *error)
{
	format->set = set;
	if (strcmp(text, "%all") == 0 && !(text = set->all)) {
		add_every_column(format);
		return 0;
	}
	while (*text) {
		struct field field = {0};
		bool starts_field = *text == '%';

		text += starts_field;

		bool escaped = starts_field && *text == '%';
		int result = starts_field && !escaped ? parse_letter(set, &text, &field, error) : 0;

		if (result < 0)
			return result;

		size_t length = escaped + strcspn(text + escaped, "%");

		add_field(format, field, text, length);
		text += length;
	}
	return 0;
}

static int find_name(const struct column_set *set, const char *name, const struct column **found,
		     struct error *error)
{
	AUTO_FREE char *spaced = xasprintf(" %s ", name);
	struct nearest nearest = {.typed = name};

	for (*found = set->columns; (*found)->name; ++*found) {
		if (strcasecmp((*found)->name, name) == 0)
			return 0;
		nearest_offer(&nearest, (*found)->name);
	}
	if (strcasestr(set->lacking, spaced))
		return FAIL(error, ENOTSUP, "the field %s is not supported; see --helpformat",
			    name);
	if (nearest.best)
		return FAIL(error, EINVAL, "unknown field '%s'; did you mean %s?", name,
			    nearest.best);
	return FAIL(error, EINVAL, "unknown field '%s'; see --helpformat", name);
}

static int parse_named_field(struct format *format, char *item, struct error *error)
{
	struct field field = {.width = NAMED_FIELD_WIDTH};
	const char *name = strsep(&item, ":"), *suffix = item ?: "";
	int result = find_name(format->set, name, &field.column, error);

	if (result == 0 && item)
		result = parse_width(&suffix, &field, error);
	if (result == 0)
		add_field(format, field, suffix, strlen(suffix));
	return result;
}

int format_parse_names(struct format *format, const struct column_set *set, const char *text,
		       struct error *error)
{
	AUTO_FREE char *copy = xstrdup(text);
	int result = 0;

	format->set = set;
	if (strcasecmp(text, "all") == 0) {
		add_every_column(format);
		return 0;
	}
	for (char *rest = copy, *item; result == 0 && (item = strsep(&rest, ","));)
		if (*item)
			result = parse_named_field(format, item, error);
	if (result == 0 && format->count == 0)
		return FAIL(error, EINVAL, "the format names no field");
	return result;
}

unsigned format_traits(const struct format *format)
{
	unsigned traits = 0;

	for (size_t i = 0; i < format->count; i++)
		if (format->fields[i].column)
			traits |= format->fields[i].column->traits;
	return traits;
}

bool format_has_trait(const struct format *format, unsigned traits)
{
	return format_traits(format) & traits;
}

void format_identify_row(const struct format *format, const void *row, unsigned ignored,
			 struct buffer *identity)
{
	AUTO_CELL struct cell cell = {0};

	for (size_t i = 0; i < format->count; i++) {
		const struct column *column = format->fields[i].column;

		if (column && !(column->traits & ignored)) {
			const char *text = column_read(column, row, &cell);

			buffer_printf(identity, "%zu:%s", strlen(text), text);
		}
	}
}
