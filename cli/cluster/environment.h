/* The variables that point commands at a local cluster. */
#pragma once

#include "cli/cluster/directory.h"

/* Writes the file `env`, for a shell to read. */
int environment_write(const struct cluster *cluster, bool has_network, struct error *error);
/* Does to this process what that file does to a shell. */
void environment_adopt(const char *directory);
