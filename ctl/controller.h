/* yhctld, the controller. */
#pragma once

#include "base/daemon.h"

struct controller_choices {
	bool forgets;	/* the stored jobs */
	bool is_backup; /* whatever this host's name */
};

/* Runs until SIGTERM or SIGINT. */
int controller_run(const struct daemon_options *options, const struct controller_choices *choices,
		   struct error *error);
