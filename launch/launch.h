/* What yhrun and yhalloc do once their options are read. */
#pragma once

#include "conf/conf.h"
#include "wire/rpc/client.h"

struct launch_options {
	const struct conf *conf;
	struct rpc_target controller;
	Yh__Demand demand;
	const char *partition; /* or NULL */
	const char *directory; /* or NULL for the current one */
	char **arguments;      /* ends with NULL; NULL for an allocation with no command */

	/* For steps. */
	uint32_t job; /* the job to run in, or 0 for a new one */
	bool label, timing;
	int64_t began; /* when the command did, by clock_monotonic */
};

/* Each tells the user of any trouble, and returns the code with which to exit at once. */
int launch_step(const struct launch_options *options);
int launch_allocation(const struct launch_options *options);
