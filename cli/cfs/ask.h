/* What the cfs_ commands share. */
#pragma once

#include "wire/proto/file_system.pb-c.h"

/* Has the task done, prints what the nodes say under their names, and returns the exit code. */
int cfs_ask(Yh__FileSystemTask *task);
