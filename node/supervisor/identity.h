/* Becoming the step's user, for good, on the credential's word alone. */
#pragma once

#include "node/cgroup.h"
#include "wire/proto/credential.pb-c.h"

/* After a failure, the process must start nothing. */
int identity_assume(const Yh__Identity *identity, const struct task_cgroup *cgroup,
		    struct error *error);
