/* yhqueue: shows the jobs that wait or run, or their steps. */
#include "cli/command.h"
#include "cli/lacking.h"
#include "cli/queue/follow.h"
#include "cli/queue/options.h"
#include "cli/queue/why.h"
#include "cli/table/repeat.h"

#define JOBS_FAILURE "slurm_load_jobs error"

struct showing {
	struct queue_options *options;
	struct queue_layout layout;
	struct contact contact;
};

static void showing_release(struct showing *showing)
{
	queue_layout_release(&showing->layout);
	contact_release(&showing->contact);
}

/* `user` owns one of the rows, if there are any. */
static int print_rows(struct showing *showing, struct rows rows, const char *user)
{
	const struct queue_options *options = showing->options;
	struct error error;
	int result = job_filter_check_users(&options->filter, user, &error);

	if (result < 0)
		return command_finish(result, &error);
	sort_rows(&showing->layout.sort, (void *)rows.items, rows.count, rows.item_size);
	if ((options->interval || options->long_format) && !options->output.no_header &&
	    !options->output.json)
		repeat_print_date();
	output_rows(&options->output, &showing->layout.format, rows);
	return command_finish(0, NULL);
}

/* Whether the one name is of tasks that an existing array does not have, or no longer has. */
static bool names_known_array(struct showing *showing)
{
	const Yh__JobName *name = showing->options->filter.jobs.items[0];
	AUTO_JOB_FILTER struct job_filter filter = {0};
	AUTO_JOB_VIEW struct job_view view = {0};
	struct error error;

	job_names_add_id(&filter.jobs, name->id);
	return name->n_tasks && job_view_fetch(&view, &showing->contact, &filter, 0, &error) == 0 &&
	       !view.unknown;
}

static int fetch_jobs(struct showing *showing, struct job_view *view, uint32_t parts,
		      struct error *error)
{
	struct job_filter *filter = &showing->options->filter;
	int result = job_view_fetch(view, &showing->contact, filter, parts, error);

	/* Clients rely on this: one unknown id fails, but a list never does, even as "7,7". */
	if (result == 0 && filter->jobs.given == 1 && view->unknown && !names_known_array(showing))
		return FAIL(error, ENOENT, "Invalid job id specified");
	return result;
}

static int show_jobs(void *owner)
{
	struct showing *showing = owner;
	uint32_t parts =
		format_traits(&showing->layout.format) | sort_traits(&showing->layout.sort);
	AUTO_JOB_VIEW struct job_view view = {0};
	struct error error;

	if (fetch_jobs(showing, &view, parts, &error) < 0)
		return contact_complain(JOBS_FAILURE, &error);
	queue_shape_rows(showing->options, &view);
	return print_rows(showing, ROWS(view.rows, view.count),
			  view.count ? view.rows->job->user : NULL);
}

static int show_steps(void *owner)
{
	struct showing *showing = owner;
	struct queue_options *options = showing->options;
	AUTO_STEP_VIEW struct step_view view = {0};
	struct error error;

	if (step_view_fetch(&view, &showing->contact, &options->filter, &options->steps, &error) <
	    0)
		return contact_complain("slurm_get_job_steps error", &error);
	return print_rows(showing, ROWS(view.rows, view.count),
			  view.count ? view.rows->step->user : NULL);
}

static int follow_jobs(struct showing *showing)
{
	struct queue_options *options = showing->options;
	AUTO_JOB_VIEW struct job_view view = {0};
	struct error error;
	int result = job_filter_check_users(&options->filter, NULL, &error);

	if (result < 0)
		return command_finish(result, &error);
	if (options->filter.jobs.given != 1 || fetch_jobs(showing, &view, 0, &error) == 0)
		queue_follow(&showing->contact, options, &showing->layout, &error);
	return contact_complain(JOBS_FAILURE, &error);
}

static int show(struct queue_options *options)
{
	__attribute__((cleanup(showing_release))) struct showing showing = {.options = options};
	struct error error;
	int result = queue_layout_choose(&showing.layout, options, &error);

	if (result == 0 && options->output.list_fields) {
		output_list_fields(showing.layout.format.set);
		return command_finish(0, NULL);
	}
	if (result == 0)
		result = contact_open(&showing.contact, &error);
	if (result < 0)
		return command_finish(result, &error);
	if (options->explained.count)
		return command_finish(queue_explain(&showing.contact, &options->explained,
						    options->output.json, &error),
				      &error);
	if (!options->filter.states && options->show_start)
		options->filter.states = 1u << YH__JOB_STATE__JOB_PENDING;
	if (options->follow)
		return follow_jobs(&showing);
	options->filter.states = options->filter.states ?: JOB_STATES_ACTIVE;
	return repeat_showing(options->interval, options->show_steps ? show_steps : show_jobs,
			      &showing);
}

static void note_typed(void *owner, const struct option_use *use)
{
	struct queue_options *options = owner;
	const struct option_group *group = use->binding->group;
	const char *name = use->option->name;

	options->order_is_typed |= strcmp(name, "sort") == 0;
	if ((group == &job_filter_group || group == &queue_choice_group || group == &output_group ||
	     group == &queue_layout_group) &&
	    strcmp(name, "why") != 0 && strcmp(name, "json") != 0)
		options->table_option = name;
}

int main(int argc UNUSED, char **argv)
{
	struct queue_options options = {.filter.hide = true};
	const struct command command = {
		.description = "Show the jobs that wait or run, or their steps.\n",
		.groups = {{&job_filter_group, &options.filter},
			   {&queue_choice_group, &options},
			   {&output_group, &options.output},
			   {&queue_layout_group, &options},
			   {&view_ignored, NULL},
			   {&queue_ignored, NULL},
			   {&queue_refused, NULL}},
		.variables = queue_variables,
	};

	command_survey(&command, argv, note_typed, &options);
	command_start(&command, argv);

	int code = show(&options);

	queue_options_release(&options);
	return code;
}
