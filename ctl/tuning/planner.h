/* The shape of each tree that the controller plants or grants. */
#pragma once

#include "ctl/core/model.h"
#include "wire/proto/shape.pb-c.h"

/* A tree's nodes, by their indexes in the configuration. */
struct roster {
	const uint32_t *nodes;
	uint32_t count;
};

/* The nodes that a caller names, of which there is at least one. NULL or ALL stands for all. */
int planner_choose_nodes(const struct core *core, const char *expression, struct bitmap **chosen,
			 struct error *error);
/* The indexes in a set, for the caller to free. */
uint32_t *roster_list(const struct bitmap *nodes, struct roster *roster);

/* Adds the places in the roster of those that lately failed or were slow. */
void planner_find_suspects(const struct core *core, struct roster roster, struct rangeset *places);
/* A `width` of 0 stands for TreeWidth. Free the result with message_free. */
Yh__Shape *planner_shape(const struct core *core, struct roster roster, uint32_t width);
