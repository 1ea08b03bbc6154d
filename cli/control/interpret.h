/* From the words of a command to its action, by the tables of verbs.c. */
#pragma once

#include "base/buffer.h"
#include "cli/control/control.h"

/* `words` has at least one, and ends with NULL. */
int control_interpret(const struct control_settings *settings, char **words, struct error *error);
/* Appends a line for each command. */
void control_describe(struct buffer *help);
