/* Takes the core's effects at the end of each turn, and lets them out once they are on disk. */
#pragma once

#include "base/io/worker.h"
#include "ctl/daemon/context.h"

/* Sets controller.end_turn. It stops the loop if another controller takes over. */
struct committer *committer_create(struct controller *controller);
/* For a task that uses the store. It runs before any commit that has not yet begun. */
void committer_lend_thread(struct committer *committer, struct worker_task *task);
/* Writes what is left and frees it. Fails if that cannot be done, or if it stopped the loop. */
int committer_finish(struct committer *committer, struct error *error);
