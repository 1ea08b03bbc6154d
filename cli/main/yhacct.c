/* yhacct: shows past and present jobs and their steps, from history. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/acct/efficiency.h"
#include "cli/acct/fields.h"
#include "cli/command.h"
#include "cli/lacking.h"

#define USUAL "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode"
#define BRIEF "JobID,State,ExitCode"
#define LONG                                                                                       \
	"JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS," \
	"MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,"         \
	"MinCPUNode,"                                                                              \
	"MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,State,ExitCode,AveCPUFreq,ReqCPUFreqMin,"      \
	"ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,"           \
	"MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite," \
	"ReqTRES,AllocTRES"

struct options {
	struct acct_options acct;
	struct sheet_style style;
	struct strings format;
	bool is_brief, is_long, lists_fields, reviews;
};

static int set_unit(void *field, const char *value, struct error *error)
{
	*(char *)field = (char)toupper((unsigned char)*value);
	if (!*value || value[1] || !strchr("KMGTP", *(char *)field))
		return FAIL(error, EINVAL, "'%.16s' is not K, M, G, T or P", value);
	return 0;
}

static int keep_kilobytes(void *field, const char *value UNUSED, struct error *error)
{
	return set_unit(field, "K", error);
}

#define FLAG(member) SETS(option_set_flag, struct options, member)

static const struct option_spec specs[] = {
	{"allocations", 'X', NULL, "leave out the steps", FLAG(acct.only_jobs)},
	{"duplicates", 'D', NULL, "show every run of a job that was requeued",
	 FLAG(acct.with_earlier_runs)},
	{"array", 0, NULL, "give each waiting task of an array a row", FLAG(acct.expands_arrays)},
	{"truncate", 'T', NULL, "count only the time between -S and -E", FLAG(acct.truncates)},
	{"format", 'o', "FIELDS", "choose fields by name: NAME[%[-]WIDTH],...",
	 SETS(option_add_list, struct options, format), .aliases = {"fields"}},
	{"brief", 'b', NULL, "show only the id, the state and the exit code", FLAG(is_brief)},
	{"long", 'l', NULL, "show what steps have used", FLAG(is_long)},
	{"helpformat", 'e', NULL, "list the fields", FLAG(lists_fields)},
	{"units", 0, "K|M|G|T|P", "show memory in this unit",
	 SETS(set_unit, struct options, acct.unit)},
	{"noconvert", 0, NULL, "the same as --units=K",
	 SETS(keep_kilobytes, struct options, acct.unit)},
	{"efficiency", 0, NULL, "compare what jobs used with what they asked for", FLAG(reviews)},
	{0},
};

static const struct option_group group = {"What to show", specs, OPTIONS_OBEYED};

/* Names and nothing else: some programs hand every word back as the format. */
static void list_fields(const struct sheet_field *fields)
{
	for (size_t i = 0; fields[i].name; i++)
		printf(i % 4 == 3 || !fields[i + 1].name ? "%s\n" : "%-19s ", fields[i].name);
}

static int choose_fields(const struct options *options, struct sheet *sheet, struct error *error)
{
	const char *usual = options->style.json ? "all" : getenv("SACCT_FORMAT");
	int result = (options->is_brief ? sheet_choose(sheet, BRIEF, error) : 0)
			     ?: options->is_long ? sheet_choose(sheet, LONG, error)
						 : 0;

	for (size_t i = 0; result == 0 && i < options->format.count; i++)
		result = sheet_choose(sheet, options->format.items[i], error);
	return result || sheet->count ? result
				      : sheet_choose(sheet, usual && *usual ? usual : USUAL, error);
}

static int show(struct options *options, const struct sheet_field *fields, struct error *error)
{
	AUTO_SHEET struct sheet sheet = {"jobs", fields, .takes_first_match = true};
	AUTO_ACCT_ROWS struct acct_rows rows = {0};
	bool needs_steps = false;
	int result = choose_fields(options, &sheet, error);

	for (size_t i = 0; i < sheet.count; i++)
		needs_steps |= acct_field_needs_steps(sheet.columns[i].field);
	result = result ?: acct_rows_fetch(&rows, &options->acct, needs_steps, error);
	if (result == 0)
		sheet_print(&sheet, &options->style, rows.items, rows.count, sizeof(*rows.items));
	return result;
}

static int review(struct options *options, struct error *error)
{
	AUTO_ACCT_ROWS struct acct_rows rows = {0};

	if (options->format.count || options->is_brief || options->is_long ||
	    options->acct.only_jobs || !sheet_is_for_people(&options->style))
		return FAIL(error, EINVAL, "--efficiency takes no option for tables");
	int result = acct_rows_fetch(&rows, &options->acct, true, error);

	if (result == 0 && !rows.count)
		return FAIL(error, ENOENT, "history has no such job");
	if (result == 0)
		efficiency_print(&rows);
	return result;
}

static int run(struct options *options, char **operands, struct error *error)
{
	AUTO_FREE struct sheet_field *fields = acct_fields_create();
	int result = 0;

	for (; *operands && result == 0; operands++)
		result = wanted_add_jobs(&options->acct.wanted.jobs, *operands, error);
	if (result == 0 && options->lists_fields)
		list_fields(fields);
	else if (result == 0)
		result = options->reviews ? review(options, error) : show(options, fields, error);
	return result;
}

int main(int argc UNUSED, char **argv)
{
	struct options options = {0};
	const struct command command = {
		.operands = "[JOB[.STEP]]...",
		.description =
			"Show jobs and their steps, past and present. By default these are your\n"
			"own of today.\n",
		.groups = {{&wanted_group, &options.acct.wanted},
			   {&group, &options},
			   {&sheet_group, &options.style},
			   {&acct_ignored, NULL},
			   {&acct_refused, NULL}},
		.is_no_client = true,
	};
	struct error error;
	int result = run(&options, command_start(&command, argv).operands, &error);

	wanted_release(&options.acct.wanted);
	strings_release(&options.format);
	return command_finish(result, &error);
}
