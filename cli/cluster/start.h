/* Starting a local cluster's daemons. */
#pragma once

#include "cli/cluster/member.h"

enum start_failure { START_GIVES_UP, START_GOES_ON };

/*
 * Returns once each listens or has failed; `error` has the first failure, in the daemon's words.
 * With START_GIVES_UP, a failure or an interrupt keeps the rest from being started.
 */
int start_members(const struct cluster *cluster, const struct hostlist *names,
		  enum member_start how, enum start_failure on_failure, struct error *error);
int start_member(const struct cluster *cluster, const char *name, enum member_start how,
		 struct error *error);
