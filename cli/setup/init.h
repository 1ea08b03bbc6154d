/* yhctld --init. */
#pragma once

#include "base/error.h"

/* Makes a cluster of this one host, and says what to do next. `path` is as in conf_load. */
int init_cluster(const char *path, struct error *error);
