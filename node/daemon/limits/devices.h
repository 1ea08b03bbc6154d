/* Shutting a cgroup out of some device files. */
#pragma once

#include <sys/types.h>

#include "base/util.h"

struct denied_device {
	bool is_block;
	uint32_t major, minor;
};

/* Each returns a negative errno. */
int devices_deny_v1(const char *group, const struct denied_device *devices, size_t count);
int devices_deny_v2(const char *group, const struct denied_device *devices, size_t count);
