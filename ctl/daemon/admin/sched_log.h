/* SlurmSchedLogFile, which gets a line for each of the scheduler's decisions. */
#pragma once

#include "ctl/core/core.h"

/* Zeroed, it is closed. */
struct sched_log {
	char *path;
	int file;
};

/* Opens it anew, or with NULL closes it. On failure it stays as it was. */
int sched_log_open(struct sched_log *log, const char *path, struct error *error);
/* Writes what the core has decided since the last call. */
void sched_log_write(const struct sched_log *log, struct core *core);

static inline bool sched_log_is_open(const struct sched_log *log)
{
	return log->path;
}
