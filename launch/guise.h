/* Starting yhalloc's command as the user and group that root has named. */
#pragma once

#include "base/program.h"
#include "wire/proto/job.pb-c.h"

/* As program_start. `user` is the name of the job's user. */
int guise_start(const struct program *program, const Yh__Terms *terms, const char *user, pid_t *pid,
		struct error *error);
