/* yhctld: the controller, and the check of its configuration. */
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/daemon_options.h"
#include "cli/lacking.h"
#include "cli/setup/init.h"
#include "cli/table/text.h"
#include "conf/conf.h"
#include "ctl/controller.h"
#include "ctl/daemon/filter/filter.h"
#include "wire/seal.h"

struct settings {
	struct controller_choices choices;
	bool check, init;
};

static const struct option_spec options[] = {
	{"clear", 'c', NULL, "start without the stored jobs",
	 SETS(option_set_flag, struct settings, choices.forgets)},
	{"backup", 0, NULL, "be the backup controller, whatever this host's name",
	 SETS(option_set_flag, struct settings, choices.is_backup)},
	{"check", 0, NULL, "report on the configuration, and start nothing",
	 SETS(option_set_flag, struct settings, check)},
	{"init", 0, NULL, "write a first configuration and the keys, and start nothing",
	 SETS(option_set_flag, struct settings, init)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

static const char *const severities[] = {
	[CONF_NOTE] = "note",
	[CONF_WARNING] = "warning",
	[CONF_ERROR] = "error",
};

static void print_problem(void *owner, enum conf_severity severity, const char *message)
{
	AUTO_BUFFER struct buffer printable = {0};
	size_t *counts = owner;

	counts[severity]++;
	text_append_printable(&printable, message, SIZE_MAX);
	printf("%s: %s\n", severities[severity], buffer_text(&printable));
}

static void print_count(size_t count, const char *noun, const char *after)
{
	printf("%zu %s%s%s", count, noun, plural(count), after);
}

/* A missing script is only a warning, since slurm.conf is often checked away from its cluster. */
static int check_filter(const struct conf *conf, size_t *counts)
{
	AUTO_FREE char *path = conf_path_beside(conf, FILTER_FILE);
	AUTO(filter) filter = filter_create();
	struct error error;

	if (filter_refresh(filter, conf, &error) == 0)
		return 0;
	if (access(path, F_OK) == 0 || errno != ENOENT) {
		print_problem(counts, CONF_ERROR, error.text);
		return -EINVAL;
	}
	error_set(&error, "there is no %s, without which every job is refused", path);
	print_problem(counts, CONF_WARNING, error.text);
	return 0;
}

static int check(const char *path)
{
	size_t counts[ARRAY_SIZE(severities)] = {0};
	const struct conf_listener listener = {print_problem, counts};
	AUTO(conf) conf = NULL;
	struct error error;
	int result = conf_load(path, CONF_WITH_TOPOLOGY, &listener, &conf, &error);

	if (result < 0 && counts[CONF_ERROR] == 0)
		print_problem(counts, CONF_ERROR, error.text);
	if (result == 0 && conf->extensions.filters_jobs)
		result = check_filter(conf, counts);
	if (result == 0) {
		printf("%s: ", conf->path);
		print_count(conf->node_count, "node", ", ");
		if (conf->switch_count)
			printf("%u switch%s, ", conf->switch_count,
			       conf->switch_count == 1 ? "" : "es");
		print_count(conf->partition_count, "partition", "; ");
	}
	print_count(counts[CONF_ERROR], "error", ", ");
	print_count(counts[CONF_WARNING], "warning", ", ");
	print_count(counts[CONF_NOTE], "note", "\n");
	return command_finish(0, NULL) ?: result < 0;
}

int main(int argc UNUSED, char **argv)
{
	struct daemon_options daemon = {0};
	struct settings settings = {0};
	const struct command command = {
		.is_no_client = true,
		.description = "Run the cluster's controller.\n",
		.groups = {{&daemon_group, &daemon},
			   {&group, &settings},
			   {&controller_refused, NULL}},
	};
	struct error error;

	daemon.verbosity = command_start(&command, argv).verbosity;
	if (settings.check && settings.init)
		return command_finish(
			FAIL(&error, EINVAL, "give --init first, and then --check by itself"),
			&error);
	if (settings.check)
		return check(daemon.conf_path);
	seal_init();
	if (settings.init)
		return command_finish(init_cluster(daemon.conf_path, &error), &error);
	return command_finish(controller_run(&daemon, &settings.choices, &error), &error);
}
