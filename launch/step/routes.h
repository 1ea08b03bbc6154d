/* Where a step's stdin comes from and its output goes: --input, --output and --error. */
#pragma once

#include "launch/lease.h"

struct routes {
	Yh__Launch__Route input, output, error; /* for the nodes */
	int input_fd, output_fd, error_fd;	/* for what travels on the tree */
};

/* A file that is the same for every task is opened here. The rest are opened on the nodes. */
int routes_open(struct routes *routes, const struct launch_options *options,
		const struct place *place, const Yh__Granted__Job *job,
		const Yh__Credential *credential, struct error *error);
