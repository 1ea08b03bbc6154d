/* A yhd that is started takes the place of the one that runs. */
#pragma once

#include "base/error.h"

/* Stops the daemon that holds `pid_file`, if there is one, and waits until it has gone. */
int predecessor_stop(const char *pid_file, struct error *error);
