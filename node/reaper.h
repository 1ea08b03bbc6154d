/* A subreaper inherits every descendant whose parent dies, so none can slip away from it. */
#pragma once

#include <sys/types.h>

#include "base/util.h"

void reaper_become(void);

/*
 * Kills our children, except those for which `spare`, if not NULL, returns true. Their children
 * then become ours, so call it again after each reaping. Returns whether it found any.
 */
bool reaper_kill_children(bool (*spare)(void *owner, pid_t child), void *owner);
