/* yhcontrol with no command: it reads one from each line of its input. */
#pragma once

#include "base/text/strings.h"
#include "cli/control/control.h"
#include "cli/options/parser.h"

/* Fills a struct control_settings, from the command line or from a line of input. */
extern const struct option_group control_options;

int control_split_line(const char *line, struct strings *words, struct error *error);
/* Reports each failure and goes on. Returns the exit code. */
int control_converse(struct control_settings *settings);
