/* -M, which every command that talks to a cluster takes. */
#pragma once

#include "cli/options/variables.h"

/* Fills a const char *. */
extern const struct option_group clusters_group;
extern const struct option_variable clusters_variables[];

/* Succeeds if the list names only the configured cluster, or "all". */
int clusters_check(const char *list, struct error *error);
