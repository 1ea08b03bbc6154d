/* The parts of the core that follow from its configuration. */
#pragma once

#include "ctl/core/core.h"

/* Points the nodes at `conf`, which has as many, and makes an empty queue for each partition. */
void configure_core(struct core *core, struct conf *conf);
/* Frees the queues. */
void configure_release(struct core *core);

/* Puts core.edits into force, whatever has changed. It looks at every job. */
void configure_apply_edits(struct core *core);
/* The same if only this partition has been updated. Its state and access cost no such look. */
void configure_apply_update(struct core *core, uint32_t partition);
/* Nodes have new weights. */
void configure_reweigh(struct core *core);
/* Drops the edits of partitions whose lines have changed, and has the rest stored. */
void configure_prune_edits(struct core *core);
