/* The jobs that a request names. */
#pragma once

#include "ctl/core/batch/array.h"

/* They must not be too many, must ascend by id without repeats, and have well-formed tasks. */
int named_check(Yh__JobName *const *names, size_t count, struct error *error);

/* Of a name that has been checked: none for a whole job or array. It borrows from the name. */
static inline struct rangeset named_tasks(const Yh__JobName *name)
{
	return (struct rangeset){.ranges = (struct range *)name->tasks, .count = name->n_tasks / 2};
}
