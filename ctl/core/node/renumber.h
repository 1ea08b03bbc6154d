/* Nodes come and go in a new configuration, and the indexes of those that stay change. */
#pragma once

#include "ctl/core/core.h"

/* Refuses `conf` if it lacks a node that has jobs. */
int renumber_check(const struct core *core, const struct conf *conf, struct error *error);
/* Ended jobs let go of the nodes that `conf` lacks, whose answers will never come. */
void renumber_vacate(struct core *core, const struct conf *conf);
/* Then puts core->nodes and every index in the order of `conf`, which is about to replace
 * core->conf. */
void renumber_nodes(struct core *core, const struct conf *conf);
