/* Running another program, for code that may wait. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

struct program {
	char *const *arguments; /* the first is looked for on PATH */
	char *const *environment;
	const char *directory; /* or NULL to stay */
	const char *path;      /* in place of the first argument, or NULL */
};

/* Starts it with no signal blocked. `output` is its stdout, or -1 for ours. */
int program_start(const struct program *program, int output, pid_t *pid, struct error *error);

/* Runs it to its end, appending its stdout to `output` unless that is NULL. It must succeed. */
int program_run(const struct program *program, struct buffer *output, struct error *error);
