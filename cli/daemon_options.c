/* The table of the daemons' common options. */
#include "cli/daemon_options.h"

#include "cli/options/values.h"

static const struct option_spec options[] = {
	{"foreground", 'D', NULL, "stay in the foreground, and log to stderr as well",
	 SETS(option_set_flag, struct daemon_options, foreground), .aliases = {"systemd"}},
	{"conf-file", 'f', "FILE", "read this in place of $SLURM_CONF",
	 SETS(option_set_text, struct daemon_options, conf_path)},
	{"log-file", 'L', "FILE", "log here, whatever the configuration says",
	 SETS(option_set_text, struct daemon_options, log_file)},
	{0},
};

const struct option_group daemon_group = {"Running", options, OPTIONS_OBEYED};
