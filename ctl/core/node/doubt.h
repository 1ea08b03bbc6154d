/* Keeping core.suspects. */
#pragma once

#include "ctl/core/core.h"

/* Makes the node a suspect for a while from now. */
void doubt_raise(struct core *core, struct node *node, enum doubt doubt);
void doubt_drop(struct core *core, struct node *node);
/* When to drop it, or NEVER. */
int64_t doubt_deadline(const struct node *node);
