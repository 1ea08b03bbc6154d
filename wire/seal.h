/* Symmetric keys: deriving them, and sealing bytes under them. */
#pragma once

#include "base/util.h"
#include "wire/proto/credential.pb-c.h"

enum { KEY_SIZE = 32, SEAL_TAG_SIZE = 16 };

struct key {
	uint8_t bytes[KEY_SIZE];
};

/* Prepares the library. Each program calls it once, before anything else in this folder. */
void seal_init(void);
bool seal_has_cipher(Yh__Cipher cipher);
void seal_random(void *data, size_t size);

/* -EINVAL unless a field has a key's size. */
int key_from_field(struct key *key, ProtobufCBinaryData field);
/* A key for one purpose and context, which tells nothing of its parent or its siblings. */
struct key key_derive(const struct key *parent, const char *purpose, struct bytes context);
/* In constant time. */
bool key_equals(const struct key *key, struct bytes other);

/* A key, with the number that it will use as its next nonce. */
struct seal {
	struct key key;
	Yh__Cipher cipher;
	uint64_t count;
};

/* Writes plain.size + SEAL_TAG_SIZE bytes, which also vouch for `beside`. It may work in place. */
void seal_close(struct seal *seal, struct bytes plain, struct bytes beside, uint8_t *sealed);
/* Writes sealed.size - SEAL_TAG_SIZE bytes, or fails with -EBADMSG. It may work in place. */
int seal_open(struct seal *seal, struct bytes sealed, struct bytes beside, uint8_t *plain);
