/* NodeName lines: gathered as they are read, then made into the sorted table of nodes. */
#pragma once

#include "conf/private.h"
#include "conf/syntax/values.h"

struct node_lines;

struct node_lines *node_lines_create(struct pool *pool);
void node_lines_destroy(struct node_lines *lines);

void node_lines_take(struct node_lines *lines, struct line *line);
void node_lines_finish(struct node_lines *lines, struct conf_private *inner, struct report *report);

/* The values of State, which say whether a node is down. */
extern const struct choice node_states[];
