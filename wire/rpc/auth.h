/* munge: how a caller says who it is, and hands the controller a key. These calls block. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "wire/seal.h"

/* A munge credential around `key` that only `reader` can decode, for the caller to free. */
int auth_encode(const char *munge_socket, uid_t reader, const struct key *key, char **credential,
		struct error *error);
/* -ECONNREFUSED if the fault is this host's munged; -EACCES if it is the credential. */
int auth_decode(const char *munge_socket, const char *credential, struct key *key, uid_t *uid,
		gid_t *gid, struct error *error);

struct auth_seals {
	struct seal requests, replies;
};

struct auth_seals auth_seals(const struct key *key);

/*
 * The first reply's frame has random bytes as its body, which go into the replies' key. So a hello
 * that is replayed, to a munged that has forgotten it, never has a key and nonce used twice.
 */
enum { AUTH_SALT_SIZE = 16 };
void auth_salt_replies(struct auth_seals *seals, struct bytes salt);
