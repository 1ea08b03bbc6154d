/* yhd: the daemon of a compute node. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/set/hostlist.h"
#include "cli/command.h"
#include "cli/daemon_options.h"
#include "cli/lacking.h"
#include "node/hardware.h"
#include "node/node.h"
#include "wire/message.h"
#include "wire/seal.h"

struct settings {
	const char *name;
	bool prints_hardware;
};

static const struct option_spec options[] = {
	{"node-name", 'N', "NAME", "be this node, not the one with this host's name",
	 SETS(option_set_text, struct settings, name)},
	{"print-hardware", 'C', NULL, "print this host's line for slurm.conf, and start nothing",
	 SETS(option_set_flag, struct settings, prints_hardware)},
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
		return command_finish(print_hardware(settings.name, &error), &error);
	seal_init();
	return command_finish(node_run(&daemon, settings.name, &error), &error);
}
