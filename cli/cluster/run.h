/* The verbs that run a command: `run`, whose cluster lasts as long as that does, and `enter`. */
#pragma once

#include "cli/cluster/plan.h"

/*
 * With no `path` it uses a temporary directory, and with no `arguments` a shell. It reports its own
 * failures, and returns an exit code: the command's, unless that is 0 and `down` fails.
 */
int cluster_run(const char *path, const struct plan *plan, char **arguments);

/* Becomes the command, or a shell, in a running cluster. It returns only if it fails. */
int cluster_enter(const char *path, char **arguments, struct error *error);
