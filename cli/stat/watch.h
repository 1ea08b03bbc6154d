/* yhstat --watch. */
#pragma once

#include "cli/contact.h"
#include "cli/job/id.h"

/* Draws a frame every `seconds` until the step's tasks have all exited. */
int watch_step(struct contact *contact, struct job_id id, uint32_t seconds, struct error *error);
