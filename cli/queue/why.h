/* yhqueue --why. */
#pragma once

#include "cli/contact.h"
#include "cli/job/names.h"

/* Prints what each of the jobs waits for. */
int queue_explain(struct contact *contact, const struct job_names *jobs, bool as_json,
		  struct error *error);
