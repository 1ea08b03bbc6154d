/* What the supervisor had ready before its step came. It is borrowed. */
#pragma once

#include "base/io/loop.h"
#include "node/cgroup.h"
#include "node/node.pb-c.h"
#include "node/supervisor/mpi/pmix_door.h"
#include "node/supervisor/oom.h"
#include "wire/addresses.h"

struct member_context {
	struct loop *loop;
	const Yh__Parcel__Setup *setup;
	const struct addresses *addresses;
	const struct task_cgroup *cgroup;
	struct pmix_door *door;
	int roll;
	struct oom *oom;
	struct plugins *plugins; /* or NULL */
	/* What member_status says has changed. */
	loop_callback *changed;
	void *owner;
};
