/* The TCP transport. */
#pragma once

#include "base/io/stream.h"
#include "wire/addresses.h"

/* Calls a node's daemon. Fails as addresses_find does. */
int tcp_dial(struct loop *loop, const struct addresses *addresses, const char *node,
	     struct stream **stream);
