/* The launch request: all that the nodes need to know of a step, beyond its credential. */
#pragma once

#include <sys/resource.h>

#include "base/buffer.h"
#include "launch/step/routes.h"
#include "launch/step/shipment.h"
#include "launch/variables.h"

struct request {
	struct shipment shipment; /* found beforehand */
	struct routes routes;
	struct strings variables;
	struct layout *layout;
	struct buffer packed; /* a Launch */
};

int request_prepare(struct request *request, const struct launch_options *options,
		    const struct place *place, const Yh__Granted *granted,
		    const struct lease *lease, struct error *error);

struct request_limits {
	Yh__Launch__Limit each[RLIM_NLIMITS], *pointers[RLIM_NLIMITS];
};

/* Fills in the program, and what it inherits from this process. It borrows from all three. */
void request_add_process(Yh__Launch *launch, const struct launch_options *options,
			 const struct place *place, struct request_limits *limits);
