/* yhcontrol with no command: it reads one from each line of its input. */
#pragma once

#include "cli/control/control.h"
#include "cli/options/parser.h"

/* Fills a struct control_settings, from the command line or from a line of input. */
extern const struct option_group control_options;

/* Reports each failure and goes on. Returns the exit code. */
int control_converse(struct control_settings *settings);
