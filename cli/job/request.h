/* The options that describe a job or a step, for every command that asks for one. */
#pragma once

#include "cli/contact.h"
#include "cli/options/parser.h"
#include "launch/launch.h"

struct job_request {
	struct launch_options launch;
	struct contact contact; /* configured, but never connected: the launch has its own loop */
};
#define JOB_REQUEST_INIT                                                           \
	{                                                                          \
		.launch.demand = YH__DEMAND__INIT, .launch.terms = YH__TERMS__INIT \
	}

void job_request_release(struct job_request *request);
#define AUTO_JOB_REQUEST __attribute__((cleanup(job_request_release)))

/* Fills a struct launch_options. */
extern const struct option_group job_group;
/* Likewise, for a command that launches a step. */
extern const struct option_group tree_group;

/* Once the options are read: names the job after its program, and reads the configuration. */
int job_request_complete(struct job_request *request, char **arguments, struct error *error);
