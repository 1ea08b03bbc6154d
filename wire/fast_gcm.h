/*
 * AES-256-GCM by OpenSSL, which is about three times as fast as libsodium's on long records but
 * takes milliseconds to load. A process loads it once that would have paid, and only if it is
 * there. The bytes are the same either way. For the loop's thread only.
 */
#pragma once

#include "base/util.h"

/* So many bytes are about to come: if they will pay for loading, it happens with the first. */
void fast_gcm_expect(uint64_t size);
/* Counts so many bytes of work, and says whether to do them here. */
bool fast_gcm_is_ready_for(size_t size);

/* `in` has no tag. Encrypting writes `tag`, and decrypting checks it. False on any failure. */
bool fast_gcm(bool encrypt, const uint8_t *key, const uint8_t *nonce, struct bytes in,
	      struct bytes beside, uint8_t *out, uint8_t *tag);
