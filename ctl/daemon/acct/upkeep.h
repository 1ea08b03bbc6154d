/* The controller's own errands to the ledger: a fresh copy of the registry, and purges. */
#pragma once

#include "ctl/acct/desk.h"
#include "ctl/daemon/context.h"

struct upkeep;

struct upkeep *upkeep_create(struct controller *controller);
/* It starts nothing more. Destroy it once the ledger is gone. */
void upkeep_halt(struct upkeep *upkeep);
void upkeep_destroy(struct upkeep *upkeep);

/* Sees to it that the registry has this cluster before whatever is asked next. */
void upkeep_enrol(struct upkeep *upkeep);
/* Calls `done` once the core has the registry as it is now or that has failed. */
void upkeep_read_registry(struct upkeep *upkeep, loop_callback *done, void *owner);
