/* A step's OOM kill should take a task, not the supervisor that has to tell of it. */
#pragma once

#include <sys/types.h>

/*
 * Call it only once the tasks have started, or they would inherit this. `limited` is the step's v2
 * group if it has a memory limit, and otherwise NULL.
 */
void shield_supervisor(pid_t supervisor, const char *limited);
