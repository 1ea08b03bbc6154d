/* MPI wire-up: joins the tasks' PMI sockets to the PMI server, and its fences to the tree. */
#pragma once

#include "node/supervisor/step.h"

struct wireup;

struct wireup *wireup_create(const struct step *step);
void wireup_destroy(struct wireup *wireup);

/* Returns the descriptor that is to be a task's PMI_FD. */
int wireup_connect(struct wireup *wireup, uint32_t task);
/* A task has ended. Returns whether it left in the middle of PMI, without saying why. */
bool wireup_disconnect(struct wireup *wireup, uint32_t task);
/* Part of a fence's result, from the root. After the last, the tasks go on. */
void wireup_learn(struct wireup *wireup, struct bytes pieces, bool last);
