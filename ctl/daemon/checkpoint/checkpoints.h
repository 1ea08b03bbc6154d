/* Takes checkpoints: on request, at jobs' intervals, and of the victims of preemption. */
#pragma once

#include "base/io/worker.h"
#include "ctl/daemon/call.h"

/* `worker` is the store's. */
struct checkpoints *checkpoints_create(struct controller *controller, struct worker *worker);
/* Once the courier is gone. */
void checkpoints_destroy(struct checkpoints *checkpoints);

/* After each turn's events. */
void checkpoints_review(struct checkpoints *checkpoints);
/* `call`, which may be NULL, is answered when it is over. */
int checkpoints_take(struct checkpoints *checkpoints, const Yh__Checkpoint *request,
		     struct call *call, struct error *error);
