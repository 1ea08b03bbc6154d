/* Stopping a local cluster's daemons. */
#pragma once

#include "cli/cluster/member.h"

/*
 * Sends `signal` to those that run, wakes any that is paused, and returns when all have gone. One
 * that takes too long is killed, and that is an error.
 */
int stop_members(const struct cluster *cluster, const struct hostlist *names, int signal,
		 struct error *error);
/* With SIGTERM. */
int stop_member(const struct cluster *cluster, const char *name, struct error *error);

/* Whether the daemon is not running, or ends within a moment, as one does that was just killed. */
bool stop_has_come(const struct cluster *cluster, const char *name);
