/* The controller's answer to the events of its callers' connections. */
#pragma once

#include "wire/rpc/server.h"

/* Their owner is the struct controller. */
extern const struct rpc_server_handlers dispatch_handlers;
