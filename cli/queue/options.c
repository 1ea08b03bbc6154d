/* yhqueue's options and variables, and the layouts that they stand for. */
#include "cli/queue/options.h"

#include <string.h>

#include "cli/queue/job_columns.h"
#include "cli/queue/step_columns.h"

#define FLAG(member) SETS(option_set_flag, struct queue_options, member)

static int choose_steps(void *field, const char *list, struct error *error)
{
	struct queue_options *options = field;
	int result = list && !*list ? FAIL(error, EINVAL, "the list is empty") : 0;

	options->show_steps = true;
	while (result == 0 && list && *(list += strspn(list, ","))) {
		AUTO_FREE char *word = xstrndup(list, job_names_measure(list));

		result = step_choice_add(&options->steps, word, error);
		list += strlen(word);
	}
	return result;
}

/* Scripts write "-j $IDS", and that may be empty. A step stands for its job. */
static int choose_jobs(void *field, const char *list, struct error *error)
{
	AUTO_FREE char *jobs = xstrdup(list);

	for (char *dot = jobs; dot && (dot = strchr(dot, '.'));) {
		const char *rest = strchrnul(dot, ',');

		memmove(dot, rest, strlen(rest) + 1);
	}
	return jobs ? job_names_parse(field, jobs, error) : 0;
}

/* yhqueue has no operands, so a word that is no option can only be meant for -j or -s. */
static bool is_no_option(const char *word)
{
	return word[0] != '-';
}

static const struct option_spec choice_options[] = {
	/* Clients write --job, which would otherwise be a prefix of --jobname too. */
	{"jobs", 'j', "[IDS]", "only these jobs, arrays or tasks: 7,8_[1-3]",
	 SETS(choose_jobs, struct queue_options, filter.jobs), .aliases = {"job"},
	 .accepts = is_no_option},
	{"steps", 's', "[IDS]", "show running steps, or only these: JOB[.STEP],...",
	 .set = choose_steps, .accepts = is_no_option, .topic = "format"},
	{"why", 0, "IDS", "say what these jobs wait for, and what would start them sooner",
	 SETS(job_names_parse, struct queue_options, explained)},
	{"all", 'a', NULL, "jobs in hidden partitions too",
	 SETS(option_clear_flag, struct queue_options, filter.hide)},
	{"hide", 0, NULL, "undo --all", FLAG(filter.hide)},
	{0},
};

static const struct option_spec layout_options[] = {
	{"long", 'l', NULL, "also show time limits, and states in full", FLAG(long_format),
	 .topic = "format"},
	{"start", 0, NULL, "show pending jobs with their start times", FLAG(show_start),
	 .topic = "format"},
	{"sort", 'S', "FIELDS", "order by these letters or names; -FIELD descends",
	 SETS(option_set_text, struct queue_options, order)},
	{"array", 'r', NULL, "a row for each task of an array", FLAG(each_task),
	 .aliases = {"array-unique"}},
	{"priority", 'P', NULL, "a row for each partition that a job waits in",
	 FLAG(each_partition)},
	{"noconvert", 0, NULL, "show 2048M, and not 2G", FLAG(in_megabytes)},
	{"iterate", 'i', "SECONDS", "show the table again and again",
	 SETS(option_set_count, struct queue_options, interval)},
	{"follow", 0, NULL, "go on, with a row whenever a job changes its state", FLAG(follow)},
	{0},
};

const struct option_group queue_choice_group = {NULL, choice_options, OPTIONS_OBEYED};
const struct option_group queue_layout_group = {NULL, layout_options, OPTIONS_OBEYED};

const struct option_variable queue_variables[] = {
	{"SQUEUE_ACCOUNT", "account", false},
	{"SQUEUE_ALL", "all", true},
	{"SQUEUE_ARRAY", "array", true},
	{"SQUEUE_ARRAY_UNIQUE", "array", true},
	{"SQUEUE_FORMAT", "format", false},
	{"SQUEUE_FORMAT2", "Format", false},
	{"SQUEUE_LICENSES", "licenses", false},
	{"SQUEUE_NAMES", "name", false},
	{"SQUEUE_PARTITION", "partition", false},
	{"SQUEUE_PRIORITY", "priority", true},
	{"SQUEUE_QOS", "qos", false},
	{"SQUEUE_SORT", "sort", false},
	{"SQUEUE_STATES", "states", false},
	{"SQUEUE_USERS", "user", false},
	{0},
};

void queue_options_release(struct queue_options *options)
{
	job_filter_release(&options->filter);
	job_names_release(&options->explained);
	step_choice_release(&options->steps);
}

void queue_layout_release(struct queue_layout *layout)
{
	format_release(&layout->format);
	sort_release(&layout->sort);
}

static const char *usual_format(const struct queue_options *options)
{
	if (options->show_steps)
		return options->long_format ? "%.15i %.8j %.9P %.8u %.9M %.10l %N"
					    : "%.15i %.8j %.9P %.8u %.9M %N";
	if (options->show_start)
		return "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
	return options->long_format ? "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
				    : "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
}

/* Rows come by id, which settles ties. */
static const char *usual_order(const struct queue_options *options)
{
	if (options->show_steps)
		return "";
	return options->show_start ? "S,-Q" : "P,t,-Q";
}

int queue_layout_choose(struct queue_layout *layout, const struct queue_options *options,
			struct error *error)
{
	const struct column_set *set = options->show_steps ? &step_columns : &job_columns;

	if (options->follow && (options->show_steps || options->interval))
		return FAIL(error, EINVAL, "--follow goes with neither --steps nor --iterate");
	if (options->follow && options->order_is_typed)
		return FAIL(error, EINVAL,
			    "--follow prints rows as they come, so leave out --sort");
	if (options->explained.count && options->table_option)
		return FAIL(error, EINVAL,
			    "--why is a view of its own, and takes only --json: leave out --%s",
			    options->table_option);
	if (options->show_start && options->show_steps)
		return FAIL(error, EINVAL, "give only one of --start and --steps");
	return output_choose_format(&options->output, set, usual_format(options), &layout->format,
				    error)
		       ?: sort_parse(&layout->sort, set, options->order ?: usual_order(options),
				     error);
}

static void keep_named_partitions(const struct strings *partitions, struct job_view *view)
{
	size_t kept = 0;

	for (size_t i = 0; i < view->count; i++)
		if (!partitions->count || words_contain(partitions, view->rows[i].partition))
			view->rows[kept++] = view->rows[i];
	view->count = kept;
}

void queue_shape_rows(const struct queue_options *options, struct job_view *view)
{
	for (size_t i = 0; options->in_megabytes && i < view->count; i++)
		view->rows[i].in_megabytes = true;
	if (options->each_partition) {
		job_view_split_partitions(view);
		keep_named_partitions(&options->filter.partitions, view);
	}
	if (options->each_task)
		job_view_split_tasks(view);
}
