/* yhd, the daemon of a compute node. */
#pragma once

#include "base/daemon.h"

/* From the command line. Each may be NULL. */
struct node_choices {
	const char *name;   /* of the node, if it is not the one on this host */
	const char *cgroup; /* for jobs, if not our own: as /proc/PID/cgroup would give it */
	/* The controller from which to take the configuration, and where to keep the copy. */
	const char *conf_server, *conf_cache, *munge_socket;
};

/* Runs until SIGTERM or SIGINT. */
int node_run(const struct daemon_options *options, const struct node_choices *choices,
	     struct error *error);
/* Prints whether this host has what a node needs, and how to mend it. Returns whether it can run.
 */
bool node_check(const struct daemon_options *options, const struct node_choices *choices);
