/* yhrun's stdin or input file, read as fast as the slowest task takes it. */
#pragma once

#include "fanout/tree.h"

struct source;

struct source *source_create(struct loop *loop, struct tree *tree, int fd);
/* Leaves the rest for whoever reads next. */
void source_stop(struct source *source);
/* The tree has room again. */
void source_resume(struct source *source);
