/*
 * A step's program, which is removed when no step runs it any more. Steps that send theirs to the
 * same place find each other by a shared lock on the file.
 */
#pragma once

#include "node/supervisor/bcast/stage.h"

struct loan {
	int fd;		     /* the program, or -1 */
	bool owns_program;   /* it replaces nothing but another step's */
	bool owns_libraries; /* likewise */
};

/* Before anything is installed on any node, since nodes may share the place. */
struct loan loan_begin(const struct target *target);
/* Once the program is whole, and before it moves. */
void loan_hold(struct loan *loan, const struct target *target, const struct stage *stage);
/* Removes it, unless something else has taken its place or another step still holds it. */
void loan_end(struct loan *loan, const struct target *target);
