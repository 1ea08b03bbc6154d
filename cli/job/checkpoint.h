/* --checkpoint and --checkpoint-dir. */
#pragma once

#include "cli/options/parser.h"

/* Fills a Yh__Demand, whose directory is then to be freed. */
extern const struct option_group checkpoint_group;
