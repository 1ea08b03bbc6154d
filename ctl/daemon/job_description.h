/* The job in a grant. */
#pragma once

#include "ctl/core/model.h"

/* A job's description, with the memory that it borrows. It starts zeroed. */
struct job_description {
	Yh__Granted__Job message;
	Yh__Granted__ArrayTask task;
	struct runs tasks, cpus;
};

Yh__Granted__Job *grant_describe_job(const struct job *job, struct job_description *description);
void job_description_release(struct job_description *description);
#define AUTO_JOB_DESCRIPTION __attribute__((cleanup(job_description_release)))
