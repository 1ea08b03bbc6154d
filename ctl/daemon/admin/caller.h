/* Who an administrator is, for logs and reasons. */
#pragma once

#include "ctl/daemon/call.h"

/* There are only these two, so NSS need not be asked. */
static inline const char *administrator_name(const struct call *call)
{
	return call->client->uid == 0 ? "root" : call->client->controller->user;
}
