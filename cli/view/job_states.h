/* The names of jobs' states. A state here is a JobState, or the JobFlag that is shown for it. */
#pragma once

#include "cli/options/parser.h"
#include "wire/proto/view.pb-c.h"

/* Those of the jobs that wait for nodes or hold them, as in JobFilter. */
#define JOB_STATES_ACTIVE                                                          \
	(1u << YH__JOB_STATE__JOB_PENDING | 1u << YH__JOB_STATE__JOB_RUNNING |     \
	 1u << YH__JOB_STATE__JOB_SUSPENDED | 1u << YH__JOB_FLAG__JOB_COMPLETING | \
	 1u << YH__JOB_FLAG__JOB_CONFIGURING)

struct job_state_names {
	const char *compact, *full; /* "PD" and "PENDING" */
};

/* It is below 32. */
unsigned job_state_of(const Yh__JobList__Job *job);
const struct job_state_names *job_state_names(const Yh__JobList__Job *job);

/* In full. */
const char *job_state_name(Yh__JobState state);

/* Adds a bit to a uint32_t for each state of a list such as "PD,running", or "all". */
option_setter job_states_parse;
