/* Processes that outlive SIGKILL (manual, §6.1). The node is drained for as long as they do. */
#pragma once

#include "node/daemon/state.h"

/* Starts the clock for a job or step that has been told to end, unless nothing is left of it. */
void stuck_watch(struct node *node, const Yh__LedgerEntry *scope);
/* Stops it for those that have gone. */
void stuck_review(struct node *node);
/* As in Register.unkillable; borrowed. */
char *stuck_reason(const struct node *node);
bool stuck_has_hook(const struct node *node, pid_t pid);
void stuck_release(struct node *node);
