/* Turns the core's notices into replies: Queued, Granted and Ended. */
#pragma once

#include "ctl/daemon/context.h"

/* The reply joins controller.held. Granting a step signs its credential. */
void notice_hold(const struct notice *notice);
