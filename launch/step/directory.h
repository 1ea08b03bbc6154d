/* Where yhrun finds its children, and from the controller any others that it must adopt. */
#pragma once

#include "base/io/stream.h"
#include "wire/rpc/client.h"

struct directory;

struct directory *directory_create(struct loop *loop, struct rpc_client *controller,
				   const Yh__AddressBook *children);

/* The tree's `dial`: -EAGAIN while the controller is being asked. */
int directory_dial(struct directory *directory, const char *node, struct stream **stream);
