/* yhd: the daemon of a compute node. */
#include "cli/command.h"
#include "cli/daemon_options.h"
#include "cli/lacking.h"
#include "node/node.h"
#include "wire/seal.h"

static const struct option_spec options[] = {
	{"node-name", 'N', "NAME", "be this node, not the one with this host's name",
	 .set = option_set_text},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

int main(int argc UNUSED, char **argv)
{
	struct daemon_options daemon = {0};
	const char *name = NULL;
	const struct command command = {
		.description = "Run a compute node's daemon.\n",
		.groups = {{&daemon_group, &daemon}, {&group, &name}, {&node_refused, NULL}},
	};
	struct error error;

	daemon.verbosity = command_start(&command, argv).verbosity;
	seal_init();
	return command_finish(node_run(&daemon, name, &error), &error);
}
