/* Running PrologSlurmctld and EpilogSlurmctld, as SlurmUser. */
#pragma once

#include "ctl/daemon/context.h"

/* Takes an ORDER_PROLOG or ORDER_EPILOG. */
void hooks_run(struct controller *controller, struct order *order);
/* Kills those that are running. The next controller runs them again. */
void hooks_abandon(struct controller *controller);
