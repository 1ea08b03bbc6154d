/* yhd, the daemon of a compute node. */
#pragma once

#include "base/daemon.h"

/* Runs until SIGTERM or SIGINT, as the node `name`, or if that is NULL the one on this host. */
int node_run(const struct daemon_options *options, const char *name, struct error *error);
