/* Lays out the help that the tables of options hold. */
#include "cli/options/help.h"

#include <string.h>

enum { HELP_COLUMN = 30, LINE_WIDTH = 80 };

/* A command may have given the letter to an option of its own, as with -h for --noheader. */
static bool has_letter(const struct option_binding *bindings, const struct option_spec *option)
{
	return option->letter && options_find_letter(bindings, option->letter) == option;
}

static void append_long_form(struct buffer *text, const struct option_spec *option)
{
	buffer_printf(text, "--%s", option->name);
	if (option_needs_value(option))
		buffer_printf(text, "=%s", option->value);
	else if (option->value)
		buffer_printf(text, "[=%s", option->value + 1);
}

void help_name_option(const struct option_binding *bindings, const struct option_spec *option,
		      struct buffer *text)
{
	if (has_letter(bindings, option))
		buffer_printf(text, "-%c, ", option->letter);
	append_long_form(text, option);
}

static void describe_option(const struct option_binding *bindings, const struct option_spec *option,
			    struct buffer *text)
{
	size_t start = buffer_size(text);

	buffer_append_text(text, has_letter(bindings, option) ? "  " : "      ");
	help_name_option(bindings, option, text);
	int gap = HELP_COLUMN - (int)(buffer_size(text) - start);

	if (gap < 2) {
		buffer_append_text(text, "\n");
		gap = HELP_COLUMN;
	}
	buffer_printf(text, "%*s%s\n", gap, "", option->help);
}

void help_describe(const struct option_binding *bindings, struct buffer *text)
{
	for (const struct option_binding *each = bindings; each->group; each++) {
		if (each->group->support != OPTIONS_OBEYED)
			continue;
		if (each->group->title)
			buffer_printf(text, "\n%s:\n", each->group->title);
		for (const struct option_spec *option = each->group->options; option->name;
		     option++)
			describe_option(bindings, option, text);
	}
}

static void append_folded(struct buffer *text, const char *item)
{
	const char *all = buffer_text(text), *newline = strrchr(all, '\n');

	if (strlen(newline ? newline + 1 : all) + 1 + strlen(item) > LINE_WIDTH)
		buffer_append_text(text, "\n      ");
	buffer_printf(text, " %s", item);
}

static void summarize_option(const struct option_binding *bindings,
			     const struct option_spec *option, struct buffer *text)
{
	AUTO_BUFFER struct buffer item = {0};

	buffer_append_text(&item, "[");
	if (!has_letter(bindings, option))
		append_long_form(&item, option);
	else
		buffer_printf(&item, "-%c%s%s", option->letter,
			      option_needs_value(option) ? " " : "", option->value ?: "");
	buffer_append_text(&item, "]");
	append_folded(text, buffer_text(&item));
}

void help_summarize(const struct option_binding *bindings, const char *name, const char *operands,
		    struct buffer *text)
{
	buffer_printf(text, "Usage: %s", name);
	for (const struct option_binding *each = bindings; each->group; each++) {
		if (each->group->support != OPTIONS_OBEYED)
			continue;
		for (const struct option_spec *option = each->group->options; option->name;
		     option++)
			summarize_option(bindings, option, text);
	}
	if (operands)
		append_folded(text, operands);
	buffer_append_text(text, "\n");
}

void help_list_words(const struct option_binding *bindings, struct buffer *text)
{
	for (const struct option_binding *each = bindings; each->group; each++) {
		if (each->group->support != OPTIONS_OBEYED)
			continue;
		for (const struct option_spec *option = each->group->options; option->name;
		     option++)
			buffer_printf(text, "--%s%s\n", option->name,
				      option_needs_value(option) ? "=" : "");
	}
}
