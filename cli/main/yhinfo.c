/* yhinfo: shows partitions and the states of their nodes. */
#include "cli/command.h"
#include "cli/lacking.h"
#include "cli/table/output.h"
#include "cli/view/node_columns.h"

struct settings {
	struct node_filter filter;
	struct output_options output;
	bool by_node, summarize;
};

static const struct option_spec layout_options[] = {
	{"Node", 'N', NULL, "a row for each node", SETS(option_set_flag, struct settings, by_node)},
	{"summarize", 's', NULL, "a row for each partition",
	 SETS(option_set_flag, struct settings, summarize)},
	{"list-reasons", 'R', NULL, "only unavailable nodes, with the reasons",
	 SETS(option_set_flag, struct settings, filter.only_with_reason)},
	{0},
};

static const struct option_group layout_group = {"Layout", layout_options, OPTIONS_OBEYED};

static const char *usual_format(const struct settings *settings)
{
	/* Unlike Slurm's, the reason is never cut: its end often says what to do. */
	if (settings->filter.only_with_reason)
		return "%#20E %9u %19H %N";
	if (settings->by_node)
		return "%#9N %.6D %#.P %6t";
	if (settings->summarize)
		return "%#P %.5a %.10l %#.16F %N";
	return "%#P %.5a %.10l %.6D %#.6t %N";
}

static int show(const struct settings *settings)
{
	AUTO_FORMAT struct format format = {0};
	AUTO_CONTACT struct contact contact = {0};
	AUTO_NODE_VIEW struct node_view view = {0};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	struct error error;

	if (settings->output.list_fields) {
		output_list_fields(&node_columns);
		return command_finish(0, NULL);
	}

	int result = output_choose_format(&settings->output, &node_columns, usual_format(settings),
					  &format, &error);

	if (result == 0)
		result = contact_open(&contact, &error);
	if (result < 0)
		return command_finish(result, &error);
	if (node_view_fetch(&view, &contact, &error) < 0)
		return contact_complain("slurm_load_partitions", &error);
	result = node_rows_make(&rows, &view, &settings->filter, settings->by_node ? NULL : &format,
				&error);
	if (result == 0)
		output_rows(&settings->output, &format, ROWS(rows.items, rows.count));
	return command_finish(result, &error);
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	const struct command command = {
		.description = "Show partitions and the states of their nodes.\n",
		.groups = {{&node_filter_group, &settings.filter},
			   {&layout_group, &settings},
			   {&output_group, &settings.output},
			   {&view_ignored, NULL},
			   {&info_ignored, NULL},
			   {&info_refused, NULL}},
	};

	command_start(&command, argv);

	int code = show(&settings);

	node_filter_release(&settings.filter);
	return code;
}
