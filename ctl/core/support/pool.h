/* Keeps one copy of each message for all who have an equal one. Zeroed, a pool is empty. */
#pragma once

#include "ctl/core/support/index.h"

struct pool {
	struct index index;
	uint64_t salt[2]; /* so that no user can choose messages that collide */
};

/* Drop its messages first. */
void pool_release(struct pool *pool);

/* Frees a message as message_free would, and returns its equal, to be read only. NULL for NULL. */
void *pool_exchange(struct pool *pool, void *message);
/* Accepts NULL. */
void pool_drop(void *message);
