/* The reply Granted: a job's resources, and perhaps a credential for a tree on its nodes. */
#pragma once

#include "ctl/daemon/call.h"

struct grant {
	const struct job *job;
	bool is_last;

	const struct claim *claim; /* the tree's nodes, or NULL if there is to be none */
	Yh__Credential__Purpose purpose;
	uint32_t step;
	bool uses_aes;
};

/* The reply joins controller.held. */
void grant_hold(struct call *call, const struct grant *grant);
/* For the caller to free. `key` gets the tree's. */
Yh__SignedCredential *grant_sign(const struct controller *controller, const struct grant *grant,
				 struct key *key);
