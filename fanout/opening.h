/* The first frame of a link: it says whom the link is for, and proves the tree's key. */
#pragma once

#include "base/error.h"
#include "wire/credential.h"
#include "wire/proto/tree.pb-c.h"

enum { OPENING_RANDOM_SIZE = 16 };

/* The key of the controller's trees. Their cipher is ChaCha20-Poly1305. */
struct key opening_order_key(const struct cluster_keys *keys);

struct key opening_proof(const Yh__Opening *opening, const struct key *tree_key);
/* Whether the sender has the key, and this host the version and the cipher. */
int opening_check(const Yh__Opening *opening, const struct key *tree_key, struct error *error);
