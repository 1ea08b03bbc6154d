/* Taking the state over from a controller that may still be running. */
#pragma once

#include "base/error.h"

#define LIVE_NAME "live.db"

/*
 * Bars `*epoch` by beginning the next, which `*epoch` becomes, and fills that from the latest that
 * was finished: `*source`. The caller finishes it, once it has found the copy sound.
 */
int succession_begin(const char *directory, bool is_ordered, uint64_t *epoch, uint64_t *source,
		     struct error *error);
/* Removes the copies from an epoch that stays unfinished. */
void succession_abandon(const char *directory, uint64_t epoch);
