/* What a task runs: the step's program, a line of --multi-prog, or a checkpoint's stand-in. */
#pragma once

#include "base/text/strings.h"
#include "node/supervisor/step.h"

/* Adds at least one, of which the first names the program. */
void command_line_add_arguments(struct strings *arguments, const struct step *step, uint32_t rank);
/* Adds the paths to try for `name`: by way of PATH, and then in the working directory. */
void command_line_add_paths(struct strings *paths, const char *name, const char *path);
