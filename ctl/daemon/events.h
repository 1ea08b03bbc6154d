/* What befalls jobs, passed on to the parts of the daemon that want to hear of it. */
#pragma once

#include "ctl/daemon/context.h"

/* Once the core has been restored. */
void events_start(struct controller *controller);
