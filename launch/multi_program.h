/* The file of --multi-prog (manual, §5.1.7). */
#pragma once

#include "base/error.h"
#include "wire/proto/step.pb-c.h"

struct multi_program;

/* `extra`, which ends with NULL, follows each line's own arguments. An error names its line. */
int multi_program_read(const char *path, char *const *extra, struct multi_program **programs,
		       struct error *error);
void multi_program_destroy(struct multi_program *programs);

/* How many tasks it names, or 0 if it has a line for all the rest. */
uint32_t multi_program_task_count(const struct multi_program *programs);
/* Gives `launch` the programs, which it borrows. Fails unless each of the tasks has exactly one. */
int multi_program_assign(struct multi_program *programs, uint32_t task_count, Yh__Launch *launch,
			 struct error *error);
