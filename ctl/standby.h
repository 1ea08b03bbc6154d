/* A controller that is not in charge: it watches the other, and sends callers there. */
#pragma once

#include "ctl/daemon/context.h"

enum standby_end { STANDBY_STOPS, STANDBY_TAKES_OVER, STANDBY_IS_ORDERED };

/* Returns a standby_end. It borrows `listener`, and needs only the configuration and the trust. */
int standby_run(struct controller *controller, int listener, struct error *error);
