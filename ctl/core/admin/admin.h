/*
 * An administrator's changes to partitions and nodes. They are stored, and laid over the
 * configuration. A request that comes again with the same token succeeds and does nothing.
 */
#pragma once

#include "ctl/core/core.h"

int core_edit_partition(struct core *core, const Yh__EditPartition *request, const uint8_t *token,
			const char *by, struct error *error);
/* It may fail for some nodes and have changed the others. */
int core_update_nodes(struct core *core, const Yh__UpdateNodes *request, const uint8_t *token,
		      const char *by, struct error *error);
