/* yhinfo: shows partitions and the states of their nodes. */
#include "cli/command.h"
#include "cli/control/control.h"
#include "cli/info/columns.h"
#include "cli/lacking.h"
#include "cli/table/output.h"
#include "cli/table/repeat.h"

struct settings {
	struct node_filter filter;
	struct output_options output;
	const char *sort;
	uint32_t interval;
	bool by_node, summarize, is_long, is_exact, reservations, is_local, keeps_units;
};

#define SETS_FLAG(member) SETS(option_set_flag, struct settings, member)

/* Those on the topic "format" bring a format of their own, to which SINFO_FORMAT yields. */
static const struct option_spec layout_options[] = {
	{"Node", 'N', NULL, "a row for each node", SETS_FLAG(by_node), .topic = "format"},
	{"summarize", 's', NULL, "a row for each partition", SETS_FLAG(summarize),
	 .topic = "format"},
	{"list-reasons", 'R', NULL, "only unavailable nodes, with the reasons",
	 SETS_FLAG(filter.only_with_reason), .topic = "format"},
	{"long", 'l', NULL, "more fields", SETS_FLAG(is_long), .topic = "format"},
	{"exact", 'e', NULL, "part nodes that differ in load or free memory", SETS_FLAG(is_exact)},
	{"sort", 'S', "FIELDS", "order rows by these, such as +P,-m",
	 SETS(option_set_text, struct settings, sort)},
	{"iterate", 'i', "SECONDS", "show the table again and again",
	 SETS(option_set_count, struct settings, interval)},
	{"reservation", 'T', NULL, "show reservations", SETS_FLAG(reservations)},
	{"local", 0, NULL, "only this cluster, as always", SETS_FLAG(is_local)},
	{"noconvert", 0, NULL, "sizes in MB, as always", SETS_FLAG(keeps_units)},
	{0},
};

static const struct option_group layout_group = {"Layout", layout_options, OPTIONS_OBEYED};

static const struct option_variable variables[] = {
	{"SINFO_ALL", "all", true},
	{"SINFO_FORMAT", "format", false},
	{"SINFO_PARTITION", "partition", false},
	{"SINFO_SORT", "sort", false},
	{0},
};

static const char *usual_format(const struct settings *settings)
{
	/* Unlike Slurm's, the reason is never cut: its end often says what to do. */
	if (settings->filter.only_with_reason && !settings->by_node)
		return settings->is_long ? "%#20E %#12U %19H %#6t %N" : "%#20E %9u %19H %N";
	if (settings->by_node && settings->is_long)
		return "%#9N %.6D %#.P %.11T %4c %.8z %.6m %.8d %.6w %.8f %#20E";
	if (settings->by_node)
		return "%#9N %.6D %#.P %#6t";
	if (settings->summarize)
		return "%#P %.5a %.10l %#.16F %N";
	if (settings->is_long)
		return "%#P %.5a %.10l %#.10s %.4r %.8h %.10g %.6D %#.11T %N";
	return "%#P %.5a %.10l %.6D %#.6t %N";
}

struct table {
	const struct settings *settings;
	struct format format;
	struct sort sort;
	struct contact contact;
};

static int show(void *owner)
{
	struct table *table = owner;
	const struct settings *settings = table->settings;
	const struct node_layout layout = {
		.format = settings->by_node ? NULL : &table->format,
		.is_exact = settings->is_exact,
	};
	unsigned traits = format_traits(&table->format) | sort_traits(&table->sort);
	AUTO_NODE_VIEW struct node_view view = {.is_detailed = traits & COLUMN_NEEDS_DETAIL};
	AUTO_NODE_ROWS struct node_rows rows = {0};
	struct error error;

	if (node_view_fetch(&view, &table->contact, settings->filter.nodes, &error) < 0)
		return contact_complain("slurm_load_partitions", &error);
	int result = node_rows_make(&rows, &view, &settings->filter, layout, &error);

	if (result < 0)
		return command_finish(result, &error);
	sort_rows(&table->sort, rows.items, rows.count, sizeof(*rows.items));
	if ((settings->interval || settings->is_long) && !settings->output.no_header &&
	    !settings->output.json)
		repeat_print_date();
	output_rows(&settings->output, &table->format, ROWS(rows.items, rows.count));
	return command_finish(0, NULL);
}

static int show_reservations(void *owner)
{
	const struct table *table = owner;
	const struct output_options *output = &table->settings->output;
	struct error error;
	int result = output->json ? control_show_reservations(
					    &(struct control_settings){.json = true}, NULL, &error)
				  : control_list_reservations(!output->no_header, &error);

	return command_finish(result, &error);
}

static int run(const struct settings *settings)
{
	struct table table = {.settings = settings};
	struct error error;

	if (settings->output.list_fields) {
		output_list_fields(&node_columns);
		return command_finish(0, NULL);
	}
	if (settings->reservations)
		return repeat_showing(settings->interval, show_reservations, &table);
	int result = output_choose_format(&settings->output, &node_columns, usual_format(settings),
					  &table.format, &error)
			     ?: node_sort_parse(&table.sort, settings->sort ?: "", &error)
					?: contact_open(&table.contact, &error);
	int code = result < 0 ? command_finish(result, &error)
			      : repeat_showing(settings->interval, show, &table);

	contact_release(&table.contact);
	sort_release(&table.sort);
	format_release(&table.format);
	return code;
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	const struct command command = {
		.description = "Show partitions and the states of their nodes.\n",
		.groups = {{&node_filter_group, &settings.filter},
			   {&layout_group, &settings},
			   {&output_group, &settings.output},
			   {&info_ignored, NULL},
			   {&info_refused, NULL}},
		.variables = variables,
	};

	command_start(&command, argv);

	int code = run(&settings);

	node_filter_release(&settings.filter);
	return code;
}
