/* yhqueue: shows the jobs that wait or run, or their steps. */
#include <string.h>

#include "cli/command.h"
#include "cli/job/id.h"
#include "cli/lacking.h"
#include "cli/table/output.h"
#include "cli/view/job_columns.h"
#include "cli/view/jobs.h"
#include "cli/view/step_columns.h"
#include "cli/view/steps.h"

#define USUAL_FORMAT "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R"
#define LONG_FORMAT "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
#define STEP_FORMAT "%.15i %.8j %.9P %.8u %.9M %N"
#define LONG_STEP_FORMAT "%.15i %.8j %.9P %.8u %.9M %.10l %N"

struct settings {
	struct job_filter filter;
	struct output_options output;
	struct rangeset ids;
	size_t ids_given; /* with repeats */
	struct step_choice steps;
	bool all, long_format, show_steps;
};

static int add_ids(void *field, const char *value, struct error *error)
{
	struct settings *settings = field;
	AUTO_STRINGS struct strings words = {0};
	int result = option_add_list(&words, value, error);

	for (size_t i = 0; result == 0 && i < words.count; i++) {
		uint32_t id;

		result = job_id_parse(words.items[i], &id, error);
		if (result == 0)
			rangeset_add(&settings->ids, id);
	}
	settings->ids_given += words.count;
	return result;
}

static int choose_steps(void *field, const char *value, struct error *error)
{
	struct settings *settings = field;
	AUTO_STRINGS struct strings words = {0};
	int result = value ? option_add_list(&words, value, error) : 0;

	settings->show_steps = true;
	for (size_t i = 0; result == 0 && i < words.count; i++)
		result = step_choice_add(&settings->steps, words.items[i], error);
	return result;
}

/* yhqueue has no operands, so a word that is no option can only be meant for -s. */
static bool is_no_option(const char *word)
{
	return word[0] != '-';
}

static const struct option_spec choice_options[] = {
	/* Clients write --job, which would otherwise be a prefix of --jobname too. */
	{"jobs", 'j', "IDS", "only these jobs", .set = add_ids, .aliases = {"job"}},
	{"steps", 's', "[IDS]", "show running steps, or only these: JOB[.STEP],...",
	 .set = choose_steps, .accepts = is_no_option},
	{"all", 'a', NULL, "jobs in hidden partitions too",
	 SETS(option_set_flag, struct settings, all)},
	{0},
};

static const struct option_spec layout_options[] = {
	{"long", 'l', NULL, "also show time limits, and states in full",
	 SETS(option_set_flag, struct settings, long_format)},
	{0},
};

static const struct option_group choice_group = {NULL, choice_options, OPTIONS_OBEYED};
static const struct option_group layout_group = {NULL, layout_options, OPTIONS_OBEYED};

static void drop_hidden(struct job_view *view)
{
	size_t kept = 0;

	for (size_t i = 0; i < view->count; i++)
		if (!view->rows[i].job->hidden)
			view->rows[kept++] = view->rows[i];
	view->count = kept;
}

static int compare_rows(const void *first, const void *second)
{
	const Yh__JobList__Job *a = ((const struct job_row *)first)->job;
	const Yh__JobList__Job *b = ((const struct job_row *)second)->job;
	int order = strcmp(a->partition, b->partition);

	if (order == 0)
		order = strcmp(job_state_names(a)->compact, job_state_names(b)->compact);
	return order ?: (a->id > b->id) - (a->id < b->id);
}

static int print_jobs(const struct settings *settings, struct job_view *view, struct format *format,
		      struct error *error)
{
	int result = job_view_filter(view, &settings->filter, error);

	if (result < 0)
		return result;
	if (!settings->all && !settings->ids_given && !settings->filter.partitions.count)
		drop_hidden(view);
	if (view->count > 1)
		qsort(view->rows, view->count, sizeof(*view->rows), compare_rows);
	output_rows(&settings->output, format, ROWS(view->rows, view->count));
	return 0;
}

static int fetch_jobs(const struct settings *settings, struct contact *contact,
		      struct job_view *view, struct error *error)
{
	int result = job_view_fetch(view, contact, &settings->ids, &settings->filter, error);

	/* Clients rely on this: one unknown id fails, but a list never does, even as "7,7". */
	if (result == 0 && settings->ids_given == 1 && view->count == 0)
		return FAIL(error, ENOENT, "Invalid job id specified");
	return result;
}

static int show_jobs(const struct settings *settings)
{
	const char *usual = settings->long_format ? LONG_FORMAT : USUAL_FORMAT;
	AUTO_FORMAT struct format format = {0};
	AUTO_CONTACT struct contact contact = {0};
	AUTO_JOB_VIEW struct job_view view = {0};
	struct error error;

	int result = output_choose_format(&settings->output, &job_columns, usual, &format, &error);

	if (result == 0)
		result = contact_open(&contact, &error);
	if (result < 0)
		return command_finish(result, &error);
	if (fetch_jobs(settings, &contact, &view, &error) < 0)
		return contact_complain("slurm_load_jobs error", &error);
	return command_finish(print_jobs(settings, &view, &format, &error), &error);
}

static int show_steps(const struct settings *settings)
{
	const char *usual = settings->long_format ? LONG_STEP_FORMAT : STEP_FORMAT;
	AUTO_FORMAT struct format format = {0};
	AUTO_CONTACT struct contact contact = {0};
	AUTO_STEP_VIEW struct step_view view = {0};
	struct error error;
	int result = output_choose_format(&settings->output, &step_columns, usual, &format, &error);

	if (result == 0)
		result = contact_open(&contact, &error);
	if (result < 0)
		return command_finish(result, &error);
	if (step_view_fetch(&view, &contact, &settings->ids, &settings->steps, &error) < 0)
		return contact_complain("slurm_get_job_steps error", &error);
	result = step_view_filter(&view, &settings->filter, &error);
	if (!settings->all && !settings->ids_given && !settings->steps.count &&
	    !settings->filter.partitions.count)
		step_view_drop_hidden(&view);
	if (result == 0)
		output_rows(&settings->output, &format, ROWS(view.rows, view.count));
	return command_finish(result, &error);
}

static int show(const struct settings *settings)
{
	if (!settings->output.list_fields)
		return settings->show_steps ? show_steps(settings) : show_jobs(settings);
	output_list_fields(settings->show_steps ? &step_columns : &job_columns);
	return command_finish(0, NULL);
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	const struct command command = {
		.description = "Show the jobs that wait or run, or their steps.\n",
		.groups = {{&job_filter_group, &settings.filter},
			   {&choice_group, &settings},
			   {&output_group, &settings.output},
			   {&layout_group, &settings},
			   {&view_ignored, NULL},
			   {&queue_ignored, NULL},
			   {&queue_refused, NULL}},
	};

	command_start(&command, argv);
	job_filter_default_to_active(&settings.filter);

	int code = show(&settings);

	job_filter_release(&settings.filter);
	rangeset_release(&settings.ids);
	step_choice_release(&settings.steps);
	return code;
}
