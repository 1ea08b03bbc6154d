/* What yhrun would send down the tree: a signed credential and a launch request. */
#pragma once

#include "base/buffer.h"
#include "wire/credential.h"

struct simulated_request {
	char *nodes;
	Yh__SignedCredential *credential;
	struct key key;
	struct buffer payload;
};

/* Nodes are named "cn" and their number. */
void simulated_request_make(struct simulated_request *request, uint32_t node_count,
			    uint32_t tasks_per_node);
void simulated_request_release(struct simulated_request *request);
