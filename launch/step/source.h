/* yhrun's stdin, read as fast as the slowest task takes it. */
#pragma once

#include "fanout/tree.h"

struct source;

/* Whether there can be any input: it is not /dev/null. */
bool source_is_wanted(void);

struct source *source_create(struct loop *loop, struct tree *tree);
/* Leaves the rest for whoever reads next. */
void source_stop(struct source *source);
/* The tree has room again. */
void source_resume(struct source *source);
