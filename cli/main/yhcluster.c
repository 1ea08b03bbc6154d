/* yhcluster: a whole cluster on this machine, for trying, testing and measuring. */
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/text/number.h"
#include "cli/cluster/lifecycle.h"
#include "cli/cluster/process.h"
#include "cli/cluster/run.h"
#include "cli/cluster/wiring.h"
#include "cli/command.h"
#include "wire/seal.h"

struct settings {
	const char *directory;
	struct plan plan;
	char **operands; /* those after the verb */
	bool quiet;
};

static int set_nodes(void *field, const char *value, struct error *error)
{
	uint64_t count;
	int result = number_parse(value, 1, PLAN_MAX_NODES, &count, error);

	if (result == 0)
		*(uint32_t *)field = count;
	return result;
}

static int set_memory(void *field, const char *value, struct error *error)
{
	uint64_t megabytes;
	int result = number_parse_megabytes(value, &megabytes, error);

	if (result < 0)
		return result;
	if (megabytes == 0 || megabytes > INT32_MAX)
		return FAIL(error, ERANGE, "a node cannot have '%s'", value);
	*(uint32_t *)field = megabytes;
	return 0;
}

static int set_rate(void *field, const char *value, struct error *error)
{
	return wiring_parse_rate(value, field, error);
}

static int add_setting(void *field, const char *value, struct error *error)
{
	if (strpbrk(value, "\r\n"))
		return FAIL(error, EINVAL, "give one line at a time");
	strings_add(field, xstrdup(value));
	return 0;
}

static const struct option_spec place_options[] = {
	{"dir", 0, "DIRECTORY", "by default $YHCLUSTER_DIR, or /tmp/yhcluster-UID",
	 SETS(option_set_text, struct settings, directory)},
	{0},
};

static const struct option_spec plan_options[] = {
	{"nodes", 0, "COUNT", "how many nodes (4)", SETS(set_nodes, struct plan, nodes)},
	{"cpus", 0, "COUNT", "CPUs per node (2)", SETS(option_set_count, struct plan, cpus)},
	{"mem", 0, "MB", "memory per node (1024)", SETS(set_memory, struct plan, memory)},
	{"set", 0, "LINE", "add or replace a line of slurm.conf; repeatable",
	 SETS(add_setting, struct plan, settings)},
	{"backup", 0, NULL, "run a backup controller too",
	 SETS(option_set_flag, struct plan, backup)},
	{"netns", 0, NULL, "give each node a network namespace and a link (root)",
	 SETS(option_set_flag, struct plan, netns)},
	{"rate", 0, "RATE", "of each such link, each way, as in 50mbit",
	 SETS(set_rate, struct plan, rate)},
	{0},
};

static const struct option_group place_group = {"Where", place_options, OPTIONS_OBEYED};
static const struct option_group plan_group = {"For up and run", plan_options, OPTIONS_OBEYED};

static int up(const struct settings *settings, const char *path, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;
	int result = cluster_up(&cluster, path, &settings->plan, error);

	if (result == 0 && !settings->quiet) {
		AUTO_FREE char *nodes = hostlist_format(cluster.nodes);

		printf("The cluster is up, with %s. To use it:\n  . %s/env\n", nodes, cluster.path);
		if (settings->plan.netns)
			printf("  yhcluster enter\n");
	}
	return result;
}

static int down(const struct settings *settings UNUSED, const char *path, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;

	return cluster_open(&cluster, path, error) ?: cluster_down(&cluster, error);
}

static int stop(const struct settings *settings, const char *path, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;

	return cluster_open(&cluster, path, error)
		       ?: cluster_stop(&cluster, settings->operands[0], error);
}

static int start(const struct settings *settings, const char *path, struct error *error)
{
	AUTO_CLUSTER struct cluster cluster = CLUSTER_INIT;

	return cluster_open(&cluster, path, error)
		       ?: cluster_start(&cluster, settings->operands[0], error);
}

static int enter(const struct settings *settings, const char *path, struct error *error)
{
	return cluster_enter(path, settings->operands, error);
}

/* All but `run`, which has an exit code of its own to give. */
static const struct verb {
	const char *name;
	int (*act)(const struct settings *settings, const char *path, struct error *error);
	bool takes_plan, takes_name, takes_command;
} verbs[] = {
	{"up", up, .takes_plan = true},		 {"down", down, .takes_plan = false},
	{"stop", stop, .takes_name = true},	 {"start", start, .takes_name = true},
	{"enter", enter, .takes_command = true},
};

static int obey(const struct verb *verb, const struct settings *settings, struct error *error)
{
	const struct plan *plan = &settings->plan;
	AUTO_FREE char *usual_path = cluster_default_path();

	if (!verb->takes_plan &&
	    (plan->nodes || plan->cpus || plan->memory || plan->settings.count || plan->backup ||
	     plan->netns || plan->rate))
		return FAIL(error, EINVAL, "%s takes no option but --dir", verb->name);
	if (verb->takes_name && !settings->operands[0])
		return FAIL(error, EINVAL, "%s needs a name: ctl, backup, munge or a node's",
			    verb->name);
	if (!verb->takes_command && settings->operands[verb->takes_name])
		return FAIL(error, EINVAL, "unexpected argument '%s'; see --help",
			    settings->operands[verb->takes_name]);
	return verb->act(settings, settings->directory ?: usual_path, error);
}

static int dispatch(const char *name, const struct settings *settings)
{
	struct error error;

	if (strcmp(name, "run") == 0)
		return cluster_run(settings->directory, &settings->plan, settings->operands);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (strcmp(name, verbs[i].name) == 0)
			return command_finish(obey(&verbs[i], settings, &error), &error);
	return command_finish(
		FAIL(&error, EINVAL, "say up, down, stop, start, enter or run; see --help"),
		&error);
}

int main(int argc UNUSED, char **argv)
{
	struct settings settings = {0};
	struct command command = {
		.operands = "VERB",
		.is_no_client = true,
		.description =
			"Run a whole cluster on this machine.\n\n"
			"Verbs:\n"
			"  up                          start it, and wait for every node\n"
			"  down                        end its jobs and daemons\n"
			"  stop NAME, start NAME       one daemon: ctl, backup, munge or a node\n"
			"  enter [[--] COMMAND...]     the command or a shell, in its network\n"
			"  run [[--] COMMAND...]       up, the command or a shell, down\n",
		.order = OPTIONS_FIRST,
		.groups = {{&place_group, &settings}, {&plan_group, &settings.plan}},
	};
	struct command_line line = command_start(&command, argv);
	const char *verb = line.operands[0] ?: "";
	bool takes_command = strcmp(verb, "run") == 0 || strcmp(verb, "enter") == 0;

	/* Options may also follow the verb, and its operands unless those are a command. */
	command.order = takes_command ? OPTIONS_FIRST : OPTIONS_ANYWHERE;

	struct command_line rest = command_start(&command, line.operands);
	int verbosity = rest.verbosity ?: line.verbosity;

	log_set_level(MIN(LOG_LEVEL_INFO + verbosity, LOG_LEVEL_LAST));
	settings.operands = rest.operands;
	settings.quiet = verbosity < 0;
	seal_init();
	process_prepare();

	int code = dispatch(verb, &settings);

	strings_release(&settings.plan.settings);
	return code;
}
