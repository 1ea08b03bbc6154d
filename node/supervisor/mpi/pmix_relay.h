/* Carries the tasks' PMIx connections to the port of a server that was not there when they called.
 */
#pragma once

#include "base/io/loop.h"

struct pmix_relay;

struct pmix_relay *pmix_relay_create(struct loop *loop);
/* Closes every connection. Accepts NULL. */
void pmix_relay_destroy(struct pmix_relay *relay);

/* Takes a task's connection, which waits if the port is not yet known. */
void pmix_relay_add(struct pmix_relay *relay, int socket);
void pmix_relay_aim(struct pmix_relay *relay, uint32_t port);
