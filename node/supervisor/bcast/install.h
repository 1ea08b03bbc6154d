/* Moving a whole stage into place, and taking it away again. */
#pragma once

#include "base/set/rangeset.h"
#include "node/supervisor/bcast/stage.h"

/*
 * One rename for each outermost entry. Only into a directory that is there already do entries move
 * one by one, and nothing else in it is touched.
 */
int install_stage(const struct target *target, const struct stage *stage, struct error *error);

/* Removes some of the outermost entries, by their places in the offer. */
void install_withdraw(const struct target *target, const struct rangeset *entries);
