/* yhcontrol: the administrator's tool. Tables of keywords lead to its actions. */
#include <string.h>

#include "base/text/nearest.h"
#include "cli/command.h"
#include "cli/control/control.h"
#include "cli/lacking.h"

static const struct option_spec options[] = {
	{"oneliner", 'o', NULL, "print each record on one line",
	 SETS(option_set_flag, struct control_settings, one_line)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct control_settings, json)},
	{"all", 'a', NULL, "also show what is only in hidden partitions",
	 SETS(option_set_flag, struct control_settings, all)},
	{0},
};

static const struct option_group group = {"Output", options, OPTIONS_OBEYED};

/* A word leads to an action or to further words. With neither, it is Slurm's and we lack it. */
struct keyword {
	const char *name; /* NULL ends a table */
	control_action *run;
	int (*run_with_all)(char **arguments, struct error *error);
	const struct keyword *next;
};

/* clang-format off */
static const struct keyword entities[] = {
	{"hostnames", .run = control_show_hostnames},
	{"hostlist", .run = control_show_hostlist},
	{"hostlistsorted", .run = control_show_sorted},
	{"nodes", .run = control_show_nodes},
	{"steps", .run = control_show_steps},
	{.name = "aliases"}, {.name = "assoc_mgr"}, {.name = "config"}, {.name = "daemons"},
	{.name = "jobs"}, {.name = "licenses"}, {.name = "partitions"}, {.name = "reservations"},
	{.name = "slurmd"}, {.name = "topology"},
	{0},
};

static const struct keyword verbs[] = {
	{"ping", .run = control_ping},
	{"reconfigure", .run = control_reconfigure},
	{"show", .next = entities},
	{"update", .run_with_all = control_update},
	{.name = "abort"}, {.name = "checkpoint"}, {.name = "completing"}, {.name = "create"},
	{.name = "delete"}, {.name = "hold"}, {.name = "listpids"}, {.name = "notify"},
	{.name = "pidinfo"}, {.name = "reboot"}, {.name = "release"},
	{.name = "requeue"}, {.name = "requeuehold"}, {.name = "resume"}, {.name = "schedloglevel"},
	{.name = "setdebug"}, {.name = "shutdown"}, {.name = "suspend"}, {.name = "takeover"},
	{.name = "top"}, {.name = "uhold"}, {.name = "write"},
	{0},
};
/* clang-format on */

/* In any case, and cut to any unique prefix. */
static int find_keyword(const struct keyword *table, const char *typed,
			const struct keyword **found, struct error *error)
{
	struct nearest nearest = {.typed = typed};
	size_t count = 0;

	for (const struct keyword *each = table; each->name; each++) {
		nearest_offer(&nearest, each->name);
		if (strncasecmp(each->name, typed, strlen(typed)) != 0)
			continue;
		*found = each;
		count++;
		if (!each->name[strlen(typed)])
			return 0;
	}
	if (count > 1)
		return FAIL(error, EINVAL, "the keyword '%s' is ambiguous", typed);
	if (count == 0 && nearest.best)
		return FAIL(error, EINVAL, "invalid keyword '%s'; did you mean %s?", typed,
			    nearest.best);
	return count ? 0 : FAIL(error, EINVAL, "invalid keyword '%s'; see --help", typed);
}

static int follow(const struct keyword *table, char **words,
		  const struct control_settings *settings, struct error *error)
{
	const struct keyword *keyword = NULL;

	if (!words[0])
		return FAIL(error, EINVAL, "a keyword is missing; see --help");

	int result = find_keyword(table, words[0], &keyword, error);

	if (result < 0)
		return result;
	if (keyword->next)
		return follow(keyword->next, words + 1, settings, error);
	if (keyword->run_with_all)
		return keyword->run_with_all(words + 1, error);
	if (!keyword->run)
		return FAIL(error, ENOTSUP, "'%s' is not supported", keyword->name);
	if (words[1] && words[2])
		return FAIL(error, EINVAL, "unexpected argument '%s'", words[2]);
	return keyword->run(settings, words[1], error);
}

int main(int argc UNUSED, char **argv)
{
	struct control_settings settings = {0};
	const struct command command = {
		.operands = "COMMAND",
		.description =
			"Inspect and manage the cluster.\n\n"
			"Commands:\n"
			"  ping                        say whether the controller answers\n"
			"  reconfigure                 have the daemons read the configuration "
			"again\n"
			"  show nodes [NODES]          print a record for each node\n"
			"  show steps [JOB[.STEP]]     print a record for each running step\n"
			"  show hostnames [NODES]      expand a host list, by default the job's\n"
			"  show hostlist [NODES]       make a host list compact\n"
			"  show hostlistsorted [NODES] the same, sorted and without repeats\n"
			"  update NodeName=NODES State=RESUME|DOWN|DRAIN|UNDRAIN [Reason=TEXT]\n"
			"                              take nodes out of service, or back\n",
		.groups = {{&group, &settings}, {&control_ignored, NULL}, {&control_refused, NULL}},
	};
	char **words = command_start(&command, argv).operands;
	struct error error;

	return command_finish(follow(verbs, words, &settings, &error), &error);
}
