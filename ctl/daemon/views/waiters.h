/* Callers who wait for jobs to conclude. */
#pragma once

#include "ctl/daemon/context.h"

void waiters_hear(struct controller *controller, const struct job *job, enum job_event event);
