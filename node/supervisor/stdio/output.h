/* The tasks' stdout and stderr, on their way up the tree in whole lines. */
#pragma once

#include "node/supervisor/step.h"

struct output;

/* `drained` is called after output_finish, once all of it is with the tree. */
struct output *output_create(const struct step *step, loop_callback *drained, void *owner);
void output_destroy(struct output *output);

/* Takes `fd`, where a task's stdout or stderr comes, and the `file` for it: -1 for the tree. */
void output_connect(struct output *output, uint32_t task, Yh__StepTag tag, int fd, int file);
/* The tree has room again. */
void output_resume(struct output *output);
/* No process is left to write: takes what the pipes still hold. */
void output_finish(struct output *output);
