/* PMIx wire-up: starts a server when a task first connects, and joins that to the tree. */
#pragma once

#include "node/supervisor/mpi/pmix_door.h"

struct pmix;

/*
 * Takes the door's listener, and adds the tasks' `variables`. The server is born in `cgroup`. NULL
 * if PMIx is not on offer, which all the other functions accept.
 */
struct pmix *pmix_create(const struct step *step, struct pmix_door *door, int cgroup,
			 struct strings *variables);
/* Removes the temporary files. Only once no process is left. */
void pmix_clear(struct pmix *pmix);
void pmix_destroy(struct pmix *pmix);

/* The server's, or 0. */
pid_t pmix_process(const struct pmix *pmix);
/* The step is being ended, so the server's death is no news. */
void pmix_expect_end(struct pmix *pmix);
/* Serves no more. */
void pmix_stop(struct pmix *pmix);

/* A task has ended. Returns whether it left in the middle of PMIx, without saying why. */
bool pmix_disconnect(struct pmix *pmix, uint32_t task);
/* Part of a fence's result, from the root. Returns false if the fence is not PMIx's. */
bool pmix_learn(struct pmix *pmix, struct bytes pieces, bool last);
/* Some node's question or answer, from the root. */
void pmix_overhear(struct pmix *pmix, struct bytes packed);
