/* The parts of the core that follow from its configuration. */
#pragma once

#include "ctl/core/core.h"

/* Points the nodes at `conf`, which has as many, and makes an empty queue for each partition. */
void configure_core(struct core *core, const struct conf *conf);
/* Frees the queues. */
void configure_release(struct core *core);
