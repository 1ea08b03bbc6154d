/* yhdbd: the accounting daemon for several clusters, and the move to it. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/daemon_options.h"
#include "ctl/dbd/dbd.h"
#include "wire/seal.h"

static const struct option_spec options[] = {
	{"import", 0, "PATH",
	 "copy a stopped controller's history.db, or that in its StateSaveLocation",
	 .set = option_set_text},
	{0},
};

static const struct option_group group = {NULL, options, OPTIONS_OBEYED};

static int import(const char *conf_path, const char *path, struct error *error)
{
	AUTO(conf_dbd) conf = NULL;
	uint64_t count = 0;
	int result = conf_dbd_load(conf_path, NULL, &conf, error)
			     ?: dbd_import(conf, path, &count, error);

	if (result == 0)
		printf("Imported the accounts and %" PRIu64 " records of history\n", count);
	return result;
}

int main(int argc UNUSED, char **argv)
{
	struct daemon_options daemon = {0};
	const char *imported = NULL;
	const struct command command = {
		.is_no_client = true,
		.description = "Keep the accounting of several clusters in MariaDB, as "
			       "slurmdbd.conf says.\n",
		.groups = {{&daemon_group, &daemon}, {&group, &imported}},
	};
	struct error error;

	daemon.verbosity = command_start(&command, argv).verbosity;
	seal_init();
	return command_finish(imported ? import(daemon.conf_path, imported, &error)
				       : dbd_run(&daemon, &error),
			      &error);
}
