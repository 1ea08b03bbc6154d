/* The options with which a user shapes any table: -o, -O, -h, --json and --helpformat. */
#pragma once

#include "cli/options/parser.h"
#include "cli/table/print.h"

struct output_options {
	const char *letters, *names;
	bool no_header, json, list_fields;
};

extern const struct option_group output_group;

/* The format that the options ask for, or else `usual`, which is in the language of -o. */
int output_choose_format(const struct output_options *options, const struct column_set *set,
			 const char *usual, struct format *format, struct error *error);
/* These write to stdout. */
void output_rows(const struct output_options *options, struct format *format, struct rows rows);
void output_list_fields(const struct column_set *set);
