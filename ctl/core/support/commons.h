/* Keeps one copy of each message for all who have an equal one. Zeroed, it is empty. */
#pragma once

#include "ctl/core/support/index.h"

struct commons {
	struct index index;
	uint64_t salt[2]; /* so that no user can choose messages that collide */
};

/* Drop its messages first. */
void commons_release(struct commons *commons);

/* Frees a message as message_free would, and returns its equal, to be read only. NULL for NULL. */
void *commons_exchange(struct commons *commons, void *message);
/* Accepts NULL. */
void commons_drop(void *message);
