/* yhreport: sums up history over a period. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/acct/report/reports.h"
#include "cli/command.h"
#include "cli/options/values.h"

#define RULE "--------------------------------------------------------------------------------\n"

static const char description[] =
	"Sum up what has been used in a period, which by default is yesterday.\n"
	"\n"
	"  cluster Utilization\n"
	"  cluster AccountUtilizationByUser [Tree]\n"
	"  cluster UserUtilizationByAccount | UserUtilizationByWCKey | WCKeyUtilizationByUser\n"
	"  user TopUsage [TopCount=N] [Group]\n"
	"  job SizesByAccount | SizesByWCKey [Grouping=CPUS,...] [PrintJobCount]\n"
	"  reservation Utilization\n"
	"\n"
	"Conditions are Start=, End=, Clusters=, Accounts=, Users=, WCKeys= and Format=. The "
	"fields are\n"
	"Cluster, Account, Login, Proper, WCKey, Used, Charged and Jobs; or of a cluster "
	"Allocated,\n"
	"Down, PlannedDown, Idle, Reserved and Reported; or of a reservation Name, Start, End,\n"
	"Allocated and Idle. --html needs no report: its page has the main ones.\n";

static const struct time_unit units[] = {
	{"minutes", "Minutes", 60, false}, {"seconds", "Seconds", 1, false},
	{"hours", "Hours", 3600, false},   {"percent", NULL, 1, true},
	{"minper", "Minutes", 60, true},   {"secper", "Seconds", 1, true},
	{"hourper", "Hours", 3600, true},
};

struct options {
	struct survey survey;
	struct manner manner;
	struct sheet_style style;
	const char *page;
};

static int set_unit(void *field, const char *value, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		*(const struct time_unit **)field = &units[i];
		if (word_means(value, units[i].name, 1))
			return 0;
	}
	return FAIL(error, EINVAL,
		    "'%.32s' is not seconds, minutes, hours, percent, secper, minper or hourper",
		    value);
}

static int set_resource(void *field, const char *value, struct error *error)
{
	for (int resource = 0; resource < TRES_COUNT; resource++) {
		*(Yh__Limit__Resource *)field = resource;
		if (strcasecmp(value, resource_name(resource)) == 0)
			return 0;
	}
	return FAIL(error, EINVAL, "'%.32s' is not one of cpu, mem, node and gres/gpu", value);
}

static const struct option_spec specs[] = {
	{"time", 't', "UNIT",
	 "minutes, seconds, hours or percent; or minper, secper or hourper for both",
	 SETS(set_unit, struct options, manner.unit)},
	{"tres", 'T', "RESOURCE", "count mem, node or gres/gpu in place of cpu",
	 SETS(set_resource, struct options, survey.resource)},
	{"cluster", 'M', "NAMES", "these clusters of yhdbd's",
	 SETS(option_add_lower_list, struct options, survey.clusters)},
	{"all_clusters", 'a', NULL, "all of them",
	 SETS(option_set_flag, struct options, survey.all_clusters), .aliases = {"all-clusters"}},
	{"html", 0, "FILE", "write one self-contained page with charts",
	 SETS(option_set_text, struct options, page)},
	{0},
};

static const struct option_group group = {"Reports", specs, OPTIONS_OBEYED};

static int read_words(struct options *options, struct words *words, struct error *error)
{
	AUTO_FREE char *count = words_take_value(words, "TopCount", 4);
	struct manner *manner = &options->manner;
	int result = survey_read_conditions(&options->survey, words, error)
			     ?: option_set_count(&manner->top_count, count ?: "10", error);

	manner->survey = &options->survey;
	manner->unit = manner->unit ?: options->page ? &units[2] : units;
	manner->is_tree = words_take_flag(words, "Tree", 4) || options->page;
	manner->joins_accounts = words_take_flag(words, "Group", 5);
	if (result == 0 && words->count)
		return FAIL(error, EINVAL, "Unknown condition: %.64s; see --help",
			    *words->items[0]->key ? words->items[0]->key : words->items[0]->value);
	return result;
}

static void print_heading(const struct report *report, const struct manner *manner)
{
	const struct survey *survey = manner->survey;
	AUTO_FREE char *period = survey_describe_period(survey);

	printf(RULE "%s %s (%" PRId64 " secs)\n", report->title, period,
	       (survey->until - survey->from) / SECOND);
	if (report->is_of_sizes && survey->counts_jobs)
		printf("Units are in number of jobs ran\n" RULE);
	else if (manner->unit->label)
		printf("Usage reported in %s %s%s\n" RULE, resource_label(survey->resource),
		       manner->unit->label, manner->unit->with_share ? "/Percentage of Total" : "");
	else
		printf("Usage reported in Percentage of Total\n" RULE);
}

static int print_report(struct options *options, const struct report *report, const char *format,
			struct error *error)
{
	struct survey *survey = &options->survey;
	AUTO_REPORT_FIELDS struct report_fields fields = {0};
	AUTO_SHEET struct sheet sheet = {0};
	AUTO_LINES struct lines lines = {0};

	if (report->is_of_cluster &&
	    (survey->resource != RESOURCE(CPUS) || survey->accounts.count || survey->users.count ||
	     survey->wckeys.count))
		return FAIL(error, EINVAL,
			    "a %s's utilization is of all its CPUs, whoever has used them",
			    report->subject);
	survey->needs_events = report->is_of_cluster || options->manner.unit->with_share;
	int result = report_choose_fields(report, &options->manner, format, &fields, &sheet, error)
			     ?: survey_take(survey, error);

	if (result < 0)
		return result;
	if (survey->is_partial)
		log_warning("PrivateData is set: only what you may see is counted");
	report->gather(&options->manner, &lines);
	if (!options->style.no_header && !options->style.json)
		print_heading(report, &options->manner);
	sheet_print(&sheet, &options->style, lines.items, lines.count, sizeof(*lines.items));
	return 0;
}

static int run(struct options *options, char **operands, struct error *error)
{
	const struct report *report =
		operands[0] && operands[1] ? report_find(operands[0], operands[1]) : NULL;
	AUTO_SENTENCE struct sentence sentence = {0};

	if (!report && !options->page)
		return FAIL(error, EINVAL,
			    "name a report, such as 'cluster utilization', 'user top' or 'job "
			    "sizes'; see --help");
	sentence_read(&sentence, operands + (report ? 2 : 0), true);
	AUTO_FREE char *format =
		options->page ? NULL : words_take_value(&sentence.where, "Format", 1);
	int result = read_words(options, &sentence.where, error);

	if (result)
		return result;
	if (report && !options->page)
		return print_report(options, report, format, error);
	options->survey.needs_events = true;
	return survey_take(&options->survey, error)
		       ?: report_write_page(&options->manner, options->page, error);
}

int main(int argc UNUSED, char **argv)
{
	struct options options = {0};
	const struct command command = {
		.operands = "REPORT [CONDITION]...",
		.description = description,
		.groups = {{&group, &options}, {&sheet_group, &options.style}},
		.is_no_client = true,
	};
	struct error error;
	int result = run(&options, command_start(&command, argv).operands, &error);

	survey_release(&options.survey);
	return command_finish(result, &error);
}
