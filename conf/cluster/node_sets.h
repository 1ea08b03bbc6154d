/* Lines that refer to nodes defined anywhere in the file: NodeSet and DownNodes. */
#pragma once

#include "conf/private.h"
#include "conf/syntax/line.h"

struct node_sets;

struct node_sets *node_sets_create(void);
void node_sets_destroy(struct node_sets *sets);

void node_sets_take_set(struct node_sets *sets, struct line *line);
void node_sets_take_down(struct node_sets *sets, struct line *line);
/* Fills the sets and marks the nodes that are down, once the table of nodes is built. */
void node_sets_finish(struct node_sets *sets, struct conf *conf, struct report *report);

/*
 * The nodes that a host list stands for, in which ALL and the names of sets may appear. NULL stands
 * for none. Names that are not defined get a warning. The caller destroys the result.
 */
struct bitmap *node_sets_resolve(const struct node_sets *sets, const struct conf *conf,
				 const char *expression, struct place place, struct report *report);
