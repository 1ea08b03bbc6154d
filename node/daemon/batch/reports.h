/* Telling the controller, unasked, of the scripts that have ended. */
#pragma once

#include "node/daemon/state.h"

/* Reports all that are due. Call it whenever a step has changed, and after a registration. */
void reports_review(struct node *node);
/* Drops those under way, which the next review makes again. */
void reports_abandon(struct node *node);
