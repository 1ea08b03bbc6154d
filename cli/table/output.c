/* From the options that shape a table to its format and its printing. */
#include "cli/table/output.h"

#include "cli/options/values.h"

static const struct option_spec output_options[] = {
	{"format", 'o', "FORMAT", "choose fields by letter: %[.][WIDTH]LETTER...",
	 SETS(option_set_text, struct output_options, letters), .topic = "format"},
	{"Format", 'O', "FIELDS", "choose fields by name: NAME[:[.][WIDTH]],...",
	 SETS(option_set_text, struct output_options, names), .topic = "format"},
	{"noheader", 'h', NULL, "leave out the header",
	 SETS(option_set_flag, struct output_options, no_header)},
	{"json", 0, NULL, "print all fields as JSON",
	 SETS(option_set_flag, struct output_options, json), .topic = "format"},
	{"helpformat", 0, NULL, "list the fields",
	 SETS(option_set_flag, struct output_options, list_fields), .aliases = {"helpFormat"}},
	{0},
};

const struct option_group output_group = {"Output", output_options, OPTIONS_OBEYED};

int output_choose_format(const struct output_options *options, const struct column_set *set,
			 const char *usual, struct format *format, struct error *error)
{
	if (!!options->letters + !!options->names + options->json > 1)
		return FAIL(error, EINVAL, "give only one of --format, --Format and --json");
	if (options->json) {
		format_take_keyed(format, set);
		return 0;
	}
	if (options->names)
		return format_parse_names(format, set, options->names, error);
	return format_parse_letters(format, set, options->letters ?: usual, error);
}

void output_rows(const struct output_options *options, struct format *format, struct rows rows)
{
	if (options->json)
		print_json(format, rows, stdout);
	else
		print_table(format, rows, !options->no_header, stdout);
}

void output_list_fields(const struct column_set *set)
{
	printf("-o  %-14s %-18s %s\n", "-O", "--json", "Meaning");
	for (const struct column *column = set->columns; column->name; column++)
		printf("%c%c  %-14s %-18s %s\n", column->letter ? '%' : ' ', column->letter ?: ' ',
		       column->name, column->key ?: "", column->help);
}
