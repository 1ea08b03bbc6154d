/* --test-only. */
#pragma once

#include "cli/job/request.h"

/* Fills a struct job_request. */
extern const struct option_group rehearsal_group;

/* Says on stderr when and where a complete request would start, and submits nothing. */
int job_request_rehearse(struct job_request *request, struct error *error);
