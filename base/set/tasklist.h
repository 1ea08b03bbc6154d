/* The tasks of a job array, as people write them: "0-15:4,20%2". */
#pragma once

#include "base/error.h"
#include "base/set/rangeset.h"

/* No array has a task from here on, whatever MaxArraySize is. */
enum { TASKLIST_BOUND = 4000001 };

/* Zeroed, it is empty. */
struct tasklist {
	struct rangeset tasks;
	uint32_t throttle; /* the most that may run at once, or 0 */
};

void tasklist_release(struct tasklist *list);
#define AUTO_TASKLIST __attribute__((cleanup(tasklist_release)))

/* Brackets may surround it. It fails with -ERANGE for a task that is not below `bound`. */
int tasklist_parse(const char *text, uint32_t bound, struct tasklist *list, struct error *error);
/* For the caller to free. */
char *tasklist_format(const struct tasklist *list);
/* The distance between its tasks, if it is always the same; or else 1. */
uint32_t tasklist_stride(const struct rangeset *tasks);
