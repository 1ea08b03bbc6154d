/* yhctld, the controller. */
#pragma once

#include "base/daemon.h"
#include "conf/conf.h"

struct controller_choices {
	bool forgets;	/* the stored jobs */
	bool is_backup; /* whatever this host's name */
};

/* Runs until SIGTERM or SIGINT. */
int controller_run(const struct daemon_options *options, const struct controller_choices *choices,
		   struct error *error);
/* Makes StateSaveLocation with the cluster's keys, unless it has them. It becomes SlurmUser. */
int controller_make_state(const struct conf *conf, struct error *error);
