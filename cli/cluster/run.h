/* `yhcluster run`: a cluster that lasts as long as one command. */
#pragma once

#include "cli/cluster/plan.h"

/*
 * With no `path` it uses a temporary directory, and with no `arguments` a shell. It reports its own
 * failures, and returns an exit code: the command's, unless that is 0 and `down` fails.
 */
int cluster_run(const char *path, const struct plan *plan, char **arguments);
