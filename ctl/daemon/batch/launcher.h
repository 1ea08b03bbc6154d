/* Takes batch jobs' scripts to their first nodes, again and again until each is acknowledged. */
#pragma once

#include "base/io/worker.h"
#include "ctl/daemon/context.h"

/* `worker` is the one that has the store. */
struct launcher *launcher_create(struct controller *controller, struct worker *worker);
/* Where it reads jobs' scripts: see papers.h. */
struct shelf *launcher_shelf(const struct launcher *launcher);
/* Takes an ORDER_LAUNCH, once its job's start is on disk. */
void launcher_send(struct launcher *launcher, struct order *order);
/* Before the worker is destroyed: it is given no further task. */
void launcher_halt(struct launcher *launcher);
/* After the worker is. The next controller launches what this one has not. */
void launcher_destroy(struct launcher *launcher);
