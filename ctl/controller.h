/* yhctld, the controller. */
#pragma once

#include "base/daemon.h"

/* Runs until SIGTERM or SIGINT. With `forget`, it starts without the stored jobs. */
int controller_run(const struct daemon_options *options, bool forget, struct error *error);
