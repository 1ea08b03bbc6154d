/* yhd: the daemon of a compute node. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/set/hostlist.h"
#include "cli/command.h"
#include "cli/daemon_options.h"
#include "cli/lacking.h"
#include "conf/conf.h"
#include "node/hardware.h"
#include "node/node.h"
#include "wire/message.h"
#include "wire/seal.h"

struct settings {
	struct node_choices choices;
	bool prints_hardware, checks;
};

static int set_cgroup(void *field, const char *value, struct error *error)
{
	if (*value != '/' || strstr(value, "/.."))
		return FAIL(error, EINVAL, "name it from the root, as in /system.slice/x.service");
	return option_set_text(field, value, error);
}

static int set_munge_socket(void *field, const char *value, struct error *error)
{
	static const char key[] = "socket=";

	return option_set_text(field, value + (strncmp(value, key, strlen(key)) ? 0 : strlen(key)),
			       error);
}

static const struct option_spec options[] = {
	{"node-name", 'N', "NAME", "be this node, not the one with this host's name",
	 SETS(option_set_text, struct settings, choices.name)},
	{"print-hardware", 'C', NULL, "print this host's line for slurm.conf, and start nothing",
	 SETS(option_set_flag, struct settings, prints_hardware)},
	{"check", 0, NULL, "test munge, the clock, names and the kernel, and start nothing",
	 SETS(option_set_flag, struct settings, checks)},
	{"cgroup", 0, "GROUP", "keep jobs beneath this cgroup, and not beneath our own",
	 SETS(set_cgroup, struct settings, choices.cgroup)},
	{"conf-server", 0, "SERVER", "fetch the configuration from [USER@]HOST[:PORT][,BACKUP]",
	 SETS(option_set_text, struct settings, choices.conf_server)},
	{"conf-cache", 0, "DIR", "keep its copy here, not in " CONF_CACHE,
	 SETS(option_set_text, struct settings, choices.conf_cache)},
	{"authinfo", 0, "socket=PATH", "the munged to use in fetching it",
	 SETS(set_munge_socket, struct settings, choices.munge_socket)},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

static int print_hardware(const char *name, struct error *error)
{
	AUTO_MESSAGE Yh__Hardware *hardware = NULL;
	char host[HOST_NAME_SIZE] = "";
	int result = hardware_read(&hardware, error);

	if (result < 0)
		return result;
	gethostname(host, sizeof(host) - 1);
	*strchrnul(host, '.') = '\0';
	AUTO_FREE char *line = hardware_format(hardware, name ?: host);

	puts(line);
	return 0;
}

static int check_choices(const struct daemon_options *daemon, const struct node_choices *choices,
			 struct error *error)
{
	if (choices->conf_server && daemon->conf_path)
		return FAIL(error, EINVAL, "give --conf-server or --conf-file, not both");
	if (!choices->conf_server && (choices->conf_cache || choices->munge_socket))
		return FAIL(error, EINVAL, "--conf-cache and --authinfo go with --conf-server");
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	struct daemon_options daemon = {0};
	struct settings settings = {0};
	const struct command command = {
		.is_no_client = true,
		.description = "Run a compute node's daemon.\n",
		.groups = {{&daemon_group, &daemon}, {&group, &settings}, {&node_refused, NULL}},
	};
	struct error error;

	daemon.verbosity = command_start(&command, argv).verbosity;
	if (settings.prints_hardware)
		return command_finish(print_hardware(settings.choices.name, &error), &error);
	seal_init();
	int result = check_choices(&daemon, &settings.choices, &error);

	if (result == 0 && settings.checks)
		return node_check(&daemon, &settings.choices) ? command_finish(0, NULL)
							      : EXIT_FAILURE;
	return command_finish(result ?: node_run(&daemon, &settings.choices, &error), &error);
}
