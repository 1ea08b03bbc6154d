/* Issuing and checking step credentials. */
#pragma once

#include "base/error.h"
#include "wire/seal.h"

enum { PUBLIC_KEY_SIZE = 32 };

/* What a node receives when it registers. */
struct cluster_keys {
	struct key cluster;
	uint8_t public[PUBLIC_KEY_SIZE];
};

/* The controller's keys. All come from one secret, the only one that it has to store. */
struct issuer {
	struct cluster_keys shared;
	struct key steps;
	uint8_t signing[64];
};

void issuer_init(struct issuer *issuer, const struct key *secret);

/*
 * Signs `credential`, all of whose fields but wrapped_key are set, and gives the step's key. The
 * same step always has the same key. Free the result with message_free.
 */
Yh__SignedCredential *credential_issue(const struct issuer *issuer,
				       const Yh__Credential *credential, struct key *step_key);

/* Checks the signature and unwraps the step key. Free *credential with message_free. */
int credential_open(const struct cluster_keys *keys, const Yh__SignedCredential *signed_credential,
		    Yh__Credential **credential, struct key *step_key, struct error *error);

/* That of the node at `place` in its list. Where the credential has none, it is empty. */
const Yh__Share *credential_share(const Yh__Credential *credential, uint32_t place);
