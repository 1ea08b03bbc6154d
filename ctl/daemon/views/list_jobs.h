/* Callers who list jobs, or follow them. */
#pragma once

#include "ctl/daemon/context.h"

void listings_hear(struct controller *controller, const struct job *job, enum job_event event);
