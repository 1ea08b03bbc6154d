/* yhshare: shows each association's shares, usage and fair-share factor. */
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/options/values.h"
#include "cli/table/sheet.h"
#include "cli/view/inspection.h"
#include "wire/message.h"

#define USUAL "Account,User%s,RawShares,NormShares,RawUsage%s,EffectvUsage,FairShare%s"

typedef Yh__Inspection__Share Share;

struct options {
	struct strings accounts, users;
	struct sheet_style style;
	const char *format;
	bool all_users, only_users, is_long, with_partitions, lists_fields;
};

static void put_fraction(struct cell *cell, bool is_known, double value)
{
	if (is_known)
		cell_fraction(cell, value, 6);
	else
		cell_absent(cell, "");
}

#define GETTER(name, body)                                                         \
	static void name(const struct sheet_field *field UNUSED, const void *item, \
			 struct cell *cell)                                        \
	{                                                                          \
		const Share *row = *(const Share *const *)item;                    \
		body;                                                              \
	}

/* clang-format off */
GETTER(get_account, buffer_printf(&cell->text, "%*s%s", (int)row->depth, "", row->account))
GETTER(get_user, cell_text_or(cell, row->user, ""))
GETTER(get_partition, cell_text_or(cell, row->partition, ""))
GETTER(get_shares, row->has_shares ? cell_number(cell, row->shares) : cell_absent(cell, "parent"))
GETTER(get_normal_shares, put_fraction(cell, true, row->normal_shares))
GETTER(get_usage, cell_number(cell, (int64_t)(row->usage + 0.5)))
GETTER(get_normal_usage, put_fraction(cell, true, row->normal_usage))
GETTER(get_effective_usage, put_fraction(cell, true, row->effective_usage))
GETTER(get_factor, put_fraction(cell, row->has_factor, row->factor))
GETTER(get_level, put_fraction(cell, row->has_level, row->level))
GETTER(get_limit, if (row->has_cpu_minutes) buffer_printf(&cell->text, "cpu=%" PRIu64, row->cpu_minutes))
GETTER(get_minutes, buffer_printf(&cell->text, "cpu=%.0f", row->usage / 60))

static const struct sheet_field fields[] = {
	{"Account", -20, .get = get_account},
	{"User", 10, .get = get_user},
	{"Partition", 12, .get = get_partition},
	{"RawShares", 10, .get = get_shares},
	{"NormShares", 11, .get = get_normal_shares},
	{"RawUsage", 11, .get = get_usage},
	{"NormUsage", 11, .get = get_normal_usage},
	{"EffectvUsage", 13, .get = get_effective_usage},
	{"FairShare", 10, .get = get_factor},
	{"LevelFS", 10, .get = get_level},
	{"GrpTRESMins", 30, .get = get_limit},
	{"GrpTRESRaw", 30, .get = get_minutes},
	{0},
};
/* clang-format on */

#define FLAG(member) SETS(option_set_flag, struct options, member)

static const struct option_spec specs[] = {
	{"accounts", 'A', "NAMES", "only these accounts",
	 SETS(option_add_lower_list, struct options, accounts)},
	{"all", 'a', NULL, "every user, and not only you", FLAG(all_users)},
	{"users", 'u', "NAMES", "these users", SETS(option_add_list, struct options, users)},
	{"Users", 'U', NULL, "leave out the accounts' own rows", FLAG(only_users)},
	{"long", 'l', NULL, "more fields", FLAG(is_long)},
	{"partition", 'm', NULL, "show the associations' partitions", FLAG(with_partitions)},
	{"format", 'o', "FIELDS", "choose fields by name: NAME[%[-]WIDTH],...",
	 SETS(option_set_text, struct options, format)},
	{"helpformat", 'e', NULL, "list the fields", FLAG(lists_fields)},
	{0},
};

static const struct option_group group = {"What to show", specs, OPTIONS_OBEYED};

static bool is_wanted(const struct options *options, const Share *row)
{
	if (options->accounts.count && !words_contain(&options->accounts, row->account))
		return false;
	if (!*row->user)
		return !options->only_users;
	return options->all_users || words_contain(&options->users, row->user);
}

static int show(struct options *options, struct error *error)
{
	AUTO_SHEET struct sheet sheet = {"shares", fields, .takes_first_match = true};
	AUTO_FREE char *usual = xasprintf(USUAL, options->with_partitions ? ",Partition" : "",
					  options->is_long ? ",NormUsage" : "",
					  options->is_long ? ",LevelFS,GrpTRESMins" : "");
	const struct passwd *self = options->users.count ? NULL : getpwuid(getuid());
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	size_t kept = 0;

	if (self)
		strings_add(&options->users, xstrdup(self->pw_name));
	int result = sheet_choose(&sheet,
				  options->format
					  ?: options->style.json ? "all"
								 : usual,
				  error)
			     ?: inspection_fetch(SUBJECT(SHARES), &reply, error);

	if (result)
		return result;
	AUTO_FREE Share **rows = xcalloc(reply->inspection->n_shares, sizeof(void *));

	for (size_t i = 0; i < reply->inspection->n_shares; i++) {
		Share *row = reply->inspection->shares[i];

		/* An indent means nothing without the tree. */
		if (options->only_users || options->accounts.count || options->style.json)
			row->depth = 0;
		if (is_wanted(options, row))
			rows[kept++] = row;
	}
	sheet_print(&sheet, &options->style, rows, kept, sizeof(void *));
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct options options = {0};
	const struct command command = {
		.description = "Show what associations are due, what they have used, and their\n"
			       "fair-share factors.\n",
		.groups = {{&group, &options}, {&sheet_group, &options.style}},
	};
	struct error error;

	command_start(&command, argv);
	for (const struct sheet_field *field = fields; options.lists_fields && field->name; field++)
		puts(field->name);
	int result = options.lists_fields ? 0 : show(&options, &error);

	strings_release(&options.accounts);
	strings_release(&options.users);
	return command_finish(result, &error);
}
