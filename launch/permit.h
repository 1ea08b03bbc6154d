/* The controller's leave to be the root of a tree. */
#pragma once

#include "fanout/tree.h"
#include "launch/launch.h"
#include "wire/message.h"

/* For a tree that needs no lease. Zeroed, there is none. */
struct permit {
	Yh__Granted *granted; /* with a step */
	Yh__Credential *credential;
};

/* Asks and waits. It replaces any earlier one. */
int permit_obtain(struct permit *permit, struct rpc_client *controller, const Yh__Request *request,
		  struct error *error);

/* It borrows from the grant. */
struct tree_setup permit_setup(const Yh__Granted__Step *granted, struct loop *loop,
			       const struct tree_handlers *handlers, void *owner);
