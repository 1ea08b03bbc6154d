/* The directories epoch-1, epoch-2... A controller that takes over from another starts the next. */
#pragma once

#include "base/error.h"

/* The highest number in `directory`, or 0 if it has no epoch. */
int epoch_latest(const char *directory, uint64_t *epoch, struct error *error);
/* Likewise the highest below `bound`. */
int epoch_before(const char *directory, uint64_t bound, uint64_t *epoch, struct error *error);
/* The paths of an epoch and of a file in it, for the caller to free. */
char *epoch_path(const char *directory, uint64_t epoch);
char *epoch_file(const char *directory, uint64_t epoch, const char *name);

/* Makes an epoch appear whole or not at all: `fill` gets a directory that is then renamed. */
int epoch_create(const char *directory, uint64_t epoch,
		 int (*fill)(const char *draft, struct error *error), struct error *error);

/* Empty files in an epoch. */
#define EPOCH_UNFINISHED "unfinished" /* it bars the earlier ones, but has no state yet */
#define EPOCH_ORDERED "ordered"	      /* by yhcontrol takeover */

bool epoch_has_mark(const char *directory, uint64_t epoch, const char *mark);
/* Makes an unfinished epoch, and declares one finished. */
int epoch_begin(const char *directory, uint64_t epoch, bool is_ordered, struct error *error);
int epoch_finish(const char *directory, uint64_t epoch, struct error *error);
/* Removes the epochs before that one, as far as it can. */
void epoch_remove_earlier(const char *directory, uint64_t epoch);

/* The sign of life of an epoch's controller. The second changes if the first has been called. */
void epoch_touch(const char *directory, uint64_t epoch);
int64_t epoch_touched(const char *directory, uint64_t epoch);

/* Refuses a file or directory that is another user's, or that others may use. */
int epoch_check_private(const char *path, struct error *error);
