/* The directories epoch-1, epoch-2... A controller that takes over from another starts the next. */
#pragma once

#include "base/error.h"

/* The highest number in `directory`, or 0 if it has no epoch. */
int epoch_latest(const char *directory, uint64_t *epoch, struct error *error);
/* For the caller to free. */
char *epoch_path(const char *directory, uint64_t epoch);

/* Makes an epoch appear whole or not at all: `fill` gets a directory that is then renamed. */
int epoch_create(const char *directory, uint64_t epoch,
		 int (*fill)(const char *draft, struct error *error), struct error *error);

/* Refuses a file or directory that is another user's, or that others may use. */
int epoch_check_private(const char *path, struct error *error);
