/* The tokens of recent orders, by which one that comes again is known. */
#pragma once

#include "base/buffer.h"

/* Zeroed, it has none. */
struct tokens {
	struct buffer recent; /* oldest first */
};

void tokens_release(struct tokens *tokens);
/* Whether a token is well formed and new. From now on it is not new. */
bool tokens_admit(struct tokens *tokens, struct bytes token);
