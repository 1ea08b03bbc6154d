/* The tree that a step would get, on stdout. */
#pragma once

#include "base/error.h"
#include "wire/proto/tuning.pb-c.h"

int planned_tree_print(const Yh__PlannedTree *planned, bool as_json, struct error *error);
