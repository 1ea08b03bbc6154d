/* Runs the core's errands beside the loop. */
#pragma once

#include "ctl/daemon/context.h"

struct runner *runner_create(struct loop *loop);
/* Those that have begun go on. */
void runner_destroy(struct runner *runner);

/* Takes an ORDER_ERRAND over. */
void runner_send(struct runner *runner, struct order *order);
