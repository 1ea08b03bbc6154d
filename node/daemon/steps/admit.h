/* Whether a node lets an opening into a step. Deciding only: nothing here has an effect. */
#pragma once

#include "fanout/opening.h"
#include "node/daemon/steps/ledger.h"

/* What the node knows. */
struct gate {
	const char *node;
	struct cluster_keys keys;
	uint64_t epoch; /* the latest controller's */
	int64_t booted;
	const struct ledger *ledger;
};

/* Stands for the keys in the ledger. */
uint64_t gate_issuer(const struct gate *gate);

/* Enough to join a step that is running. Free *credential with message_free. */
int admit_caller(const struct gate *gate, const Yh__Opening *opening, int64_t now,
		 Yh__Credential **credential, struct key *step_key, struct error *error);
/* What it takes beyond that to start the step's tasks. */
int admit_start(const struct gate *gate, const Yh__Credential *credential, int64_t now,
		struct error *error);
