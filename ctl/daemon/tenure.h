/*
 * Noticing that the other controller has taken over. A commit finds that out by itself; this is
 * for the answers that need none, and for a controller with nothing to do.
 */
#pragma once

#include "ctl/daemon/context.h"

/* NULL if the cluster has one controller, and the functions below accept that. */
struct tenure *tenure_create(struct controller *controller);
void tenure_destroy(struct tenure *tenure);

/*
 * Whether this controller is still in charge, by a look that is at most `age` old. If it is not,
 * the loop stops, and nothing may be answered.
 */
bool tenure_holds(struct tenure *tenure, int64_t age);
