/* yhstat: shows what steps have used, sampled now if they are running. */
#include <stdio.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/stat/query.h"
#include "cli/stat/watch.h"

/* The manual's fields up to NTasks, and then the rest of sstat's, each in its usual place. */
static const char usual_fields[] =
	"JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS,"
	"MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,"
	"AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ConsumedEnergy,"
	"MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,"
	"MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,"
	"TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,"
	"TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,"
	"TRESUsageOutAve,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,"
	"TRESUsageOutMin,TRESUsageOutMinNode,TRESUsageOutMinTask,TRESUsageOutTot,Source";

struct stat_options {
	struct strings ids;
	const char *format;
	struct sheet_style style;
	bool all_steps, pids, list_fields, in_kilobytes;
	uint32_t watch; /* seconds, or 0 */
};

static int set_watch(void *field, const char *value, struct error *error)
{
	return option_set_count(field, value ?: "1", error);
}

static const struct option_spec stat_specs[] = {
	{"jobs", 'j', "LIST", "the jobs or steps to show, as JOB[.STEP],...",
	 SETS(option_add_list, struct stat_options, ids)},
	{"allsteps", 'a', NULL, "show every step of a job, also those that have ended",
	 SETS(option_set_flag, struct stat_options, all_steps)},
	{"format", 'o', "FIELDS", "choose fields by name: NAME[%[-]WIDTH],...",
	 SETS(option_set_text, struct stat_options, format), .aliases = {"fields"}},
	{"pidformat", 'i', NULL, "list the processes, in a row for each node",
	 SETS(option_set_flag, struct stat_options, pids)},
	{"noconvert", 0, NULL, "keep memory in K and I/O in bytes, as they always are",
	 SETS(option_set_flag, struct stat_options, in_kilobytes)},
	{"helpformat", 'e', NULL, "list the fields",
	 SETS(option_set_flag, struct stat_options, list_fields)},
	{"watch", 0, "[SECONDS]", "follow one step on a live screen, every second by default",
	 SETS(set_watch, struct stat_options, watch)},
	{0},
};

static const struct option_group stat_group = {"Usage", stat_specs, OPTIONS_OBEYED};

static int watch(const struct stat_options *options, struct error *error)
{
	const struct sheet_style *style = &options->style;
	AUTO_CONTACT struct contact contact = {0};
	struct job_id id = {0};

	if (options->ids.count > 1 || options->all_steps || options->format || style->json ||
	    options->pids || style->no_header || style->parsable || style->parsable_bare)
		return FAIL(error, EINVAL, "--watch takes one step, and no option for tables");
	int result = job_id_parse_with_step(options->ids.items[0], &id, error);

	if (result == 0)
		result = contact_open(&contact, error);
	return result < 0 ? result : watch_step(&contact, id, options->watch, error);
}

static int ask_about(const char *text, bool all_steps, bool by_node, struct contact *contact,
		     struct query *query, struct error *error)
{
	struct job_id id = {0};
	int result = job_id_parse_with_step(text, &id, error);

	if (result < 0)
		return result;
	if (by_node)
		result = query_ask_pids(query, contact, id, all_steps, error);
	else
		result = query_ask(query, contact, id, all_steps ? QUERY_ALL_STEPS : QUERY_ONE_STEP,
				   error);
	if (result < 0)
		error_prefix(error, "%s", text);
	else if (query->lost)
		log_warning("%s: no answer from %s, whose usage is left out", text, query->lost);
	return result;
}

/* Whether a field has been chosen by name that needs a row for each node. */
static bool is_by_node(const struct sheet *sheet)
{
	size_t all = 0;
	bool is_chosen = false;

	while (sheet->fields[all].name)
		all++;
	for (size_t i = 0; i < sheet->count; i++)
		is_chosen |= stat_field_is_by_node(sheet->columns[i].field);
	return is_chosen && sheet->count < all;
}

/* One job that cannot be shown does not hide the others. */
static int show(const struct stat_options *options, struct error *error)
{
	const char *usual = options->pids	  ? "JobID,Nodelist,Pids"
			    : options->style.json ? "all"
						  : usual_fields;
	AUTO_CONTACT struct contact contact = {0};
	AUTO_SHEET struct sheet sheet = {
		.noun = "steps", .fields = stat_fields, .lacking = "AllocTRES"};
	AUTO_QUERY struct query query = {0};
	int result = sheet_choose(&sheet, options->format ?: usual, error);

	if (result < 0 || (result = contact_open(&contact, error)) < 0)
		return result;
	for (size_t i = 0; i < options->ids.count; i++) {
		struct error failure;
		int outcome =
			ask_about(options->ids.items[i], options->all_steps,
				  options->pids || is_by_node(&sheet), &contact, &query, &failure);

		if (outcome == 0)
			continue;
		if (result < 0)
			log_error("%s", error->text);
		result = outcome;
		*error = failure;
	}
	if (options->style.json || query.count)
		sheet_print(&sheet, &options->style, query.rows, query.count, sizeof(*query.rows));
	return result;
}

static int run(struct stat_options *options, char **operands, struct error *error)
{
	for (; *operands; operands++)
		words_split(&options->ids, *operands);
	if (options->list_fields) {
		for (const struct sheet_field *field = stat_fields; field->name; field++)
			printf("%-20s %s\n", field->name, field->help);
		return 0;
	}
	if (!options->ids.count)
		return FAIL(error, EINVAL, "name a job or step, as -j JOB[.STEP]");
	return options->watch ? watch(options, error) : show(options, error);
}

int main(int argc UNUSED, char **argv)
{
	struct stat_options options = {0};
	const struct command command = {
		.operands = "[JOB[.STEP]]...",
		.description = "Show what a step's tasks have used. Of a job, show the first step\n"
			       "that is running, or else its script, or else the last that ran.\n",
		.groups = {{&stat_group, &options}, {&sheet_group, &options.style}},
	};
	struct error error;
	int result = run(&options, command_start(&command, argv).operands, &error);

	strings_release(&options.ids);
	return command_finish(result, &error);
}
