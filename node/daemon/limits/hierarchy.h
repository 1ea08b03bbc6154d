/*
 * Where this node's limits can be set. A controller is either on the v2 tree, where the groups that
 * track a step serve, or has a v1 hierarchy, where the same groups are made only for a limit.
 */
#pragma once

#include "base/util.h"

enum controller { CONTROLLER_MEMORY, CONTROLLER_CPUSET, CONTROLLER_DEVICES, CONTROLLERS };

struct hierarchy {
	char *path; /* of the node's group, which on v1 may not exist yet; NULL if there is none */
	bool is_v1;
};

struct hierarchies {
	struct hierarchy of[CONTROLLERS];
};

/* `unified` is the node's v2 group, or NULL. Call it in the spool, which gets links to the rest. */
void hierarchies_find(struct hierarchies *hierarchies, const char *home, const char *node,
		      const char *unified);
/* Removes the node's v1 groups, if they are empty. */
void hierarchies_release(struct hierarchies *hierarchies);

/* "v2", "v1" or "none". */
const char *hierarchy_name(const struct hierarchy *hierarchy);
/* Writes a file of the group at `path`. */
int hierarchy_put(const char *path, const char *file, const char *format, ...) PRINTF(3);
/* Such a file's text, for the caller to free. It is empty if there is none. */
char *hierarchy_get(const char *path, const char *file);
