/* Signals and resource limits by name. */
#pragma once

#include "base/error.h"

/* A number, or a name in any case, with or without "SIG". */
int names_parse_signal(const char *text, int *number, struct error *error);

/* A comma-separated list such as "MEMLOCK,STACK", or ALL or NONE. */
int names_parse_limits(const char *text, uint32_t *limits, struct error *error);
const char *names_limit(uint32_t resource);

/* Whether a kind of MPI is "pmix", or one of its versions, such as "pmix_v4". */
bool names_is_pmix(const char *name);
