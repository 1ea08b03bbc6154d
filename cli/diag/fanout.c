/* The options of yhdiag fanout, and its two questions to the controller. */
#include "cli/diag/fanout.h"

#include "cli/command.h"
#include "cli/contact.h"
#include "cli/diag/times.h"
#include "cli/diag/tree.h"
#include "wire/message.h"

struct settings {
	const char *tree, *nodes;
	struct strings widths;
	uint32_t rounds;
	bool json;
};

static const struct option_spec options[] = {
	{"tree", 0, "NODES", "print the tree of a step on these nodes, or on ALL",
	 SETS(option_set_text, struct settings, tree)},
	{"width", 0, "WIDTHS", "time these beside TreeWidth; with --tree, use this one",
	 SETS(option_add_list, struct settings, widths), .aliases = {"widths", "tree-width"}},
	{"nodelist", 'w', "NODES", "time only these nodes",
	 SETS(option_set_text, struct settings, nodes), .aliases = {"nodes"}},
	{"rounds", 0, "COUNT", "how often to time each width; by default 15",
	 SETS(option_set_count, struct settings, rounds)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct settings, json)},
	{0},
};

static const struct option_group group = {"Options", options, OPTIONS_OBEYED};

static int show_tree(const struct settings *settings, const uint32_t *widths, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__PlanTree body = YH__PLAN_TREE__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	if (settings->nodes || settings->rounds)
		return FAIL(error, EINVAL, "--tree times nothing, so it takes no --%s",
			    settings->nodes ? "nodelist" : "rounds");
	if (settings->widths.count > 1)
		return FAIL(error, EINVAL, "--tree takes only one width");
	if (settings->widths.count)
		MESSAGE_SET(&body, width, widths[0]);
	body.nodes = (char *)settings->tree;
	request.body_case = YH__REQUEST__BODY_PLAN_TREE;
	request.plan_tree = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_PLANNED_TREE, &reply, error);

	return result < 0 ? result : planned_tree_print(reply->planned_tree, settings->json, error);
}

static int show_times(const struct settings *settings, uint32_t *widths, struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__TimeFanout body = YH__TIME_FANOUT__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	body.nodes = (char *)settings->nodes;
	body.widths = widths;
	body.n_widths = settings->widths.count;
	if (settings->rounds)
		MESSAGE_SET(&body, rounds, settings->rounds);
	request.body_case = YH__REQUEST__BODY_TIME_FANOUT;
	request.time_fanout = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_FANOUT_TIMES, &reply, error);

	if (result < 0)
		return result;
	if (!reply->fanout_times->n_points)
		return FAIL(error, EHOSTUNREACH, "there is nothing to time: no answer from %s",
			    reply->fanout_times->silent);
	(settings->json ? times_print_json : times_draw)(reply->fanout_times);
	return 0;
}

static int show(const struct settings *settings, struct error *error)
{
	AUTO_FREE uint32_t *widths = xcalloc(settings->widths.count, sizeof(*widths));

	for (size_t i = 0; i < settings->widths.count; i++) {
		if (option_set_count(&widths[i], settings->widths.items[i], error) < 0) {
			error_prefix(error, "--width");
			return -EINVAL;
		}
	}
	return settings->tree ? show_tree(settings, widths, error)
			      : show_times(settings, widths, error);
}

int diag_fanout(char **argv)
{
	struct settings settings = {0};
	const struct command command = {
		.name = "fanout",
		.description =
			"Time pings down trees of several widths, name the nodes that are slow or\n"
			"silent, and recommend a TreeWidth. That is for administrators; it needs "
			"no\n"
			"allocation, and leaves jobs alone. Anyone may use --tree.\n",
		.groups = {{&group, &settings}},
	};
	struct error error;

	command_start(&command, argv);
	int result = show(&settings, &error);

	strings_release(&settings.widths);
	return command_finish(result, &error);
}
