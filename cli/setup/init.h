/* yhctld --init. */
#pragma once

#include "base/error.h"

/* Makes a cluster of this one host, and says what to do next. `chosen` is conf_load's path. */
int init_cluster(const char *chosen, struct error *error);
