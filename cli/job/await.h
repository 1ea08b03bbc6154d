/* Waiting for jobs to conclude, without polling. */
#pragma once

#include "cli/contact.h"
#include "cli/job/names.h"

/*
 * Blocks until the jobs, arrays and tasks have concluded, through requeues and, once the controller
 * has answered, through any outage. It says on stderr what became of each that did not succeed.
 * Returns the highest exit code, where a signal counts as 128 + its number and any other failure
 * as 1; or a negative errno.
 */
int await_jobs(struct contact *contact, struct job_names *names, struct error *error);
/* The same for a job or array that has just been submitted, so no outage ends the wait. */
int await_submitted(struct contact *contact, uint32_t id, struct error *error);
