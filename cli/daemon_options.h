/* The options that yhctld, yhd and yhdbd share. */
#pragma once

#include "base/daemon.h"
#include "cli/options/parser.h"

/* Fills a struct daemon_options, but for its verbosity. */
extern const struct option_group daemon_group;
