/* What yhqueue is asked to show, and how. */
#pragma once

#include "cli/options/variables.h"
#include "cli/table/output.h"
#include "cli/table/sort.h"
#include "cli/view/jobs.h"
#include "cli/view/steps.h"

struct queue_options {
	struct job_filter filter;
	struct output_options output;
	struct step_choice steps;
	struct job_names explained;
	const char *order;
	uint32_t interval;
	bool show_steps, long_format, show_start, follow;
	bool each_task, each_partition, in_megabytes;
	/* Of the command line alone: a variable that does not apply is no mistake. */
	const char *table_option; /* one that --why has no use for, or NULL */
	bool order_is_typed;
};

void queue_options_release(struct queue_options *options);

/* Each fills a struct queue_options. */
extern const struct option_group queue_choice_group, queue_layout_group;
extern const struct option_variable queue_variables[];

/* What is shown, with the defaults filled in. Zeroed, it may be released. */
struct queue_layout {
	struct format format;
	struct sort sort;
};

void queue_layout_release(struct queue_layout *layout);

int queue_layout_choose(struct queue_layout *layout, const struct queue_options *options,
			struct error *error);

/* Makes the rows that -r, -P and --noconvert ask for. */
void queue_shape_rows(const struct queue_options *options, struct job_view *view);
