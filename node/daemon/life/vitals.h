/* What the node is and how busy, for yhinfo. Neither answer needs a file to be read. */
#pragma once

#include <sys/utsname.h>

#include "node/daemon/state.h"
#include "wire/proto/vitals.pb-c.h"

Yh__Vitals vitals_measure(const struct node *node);
/* It borrows from `names`, which it fills. */
Yh__Platform vitals_describe_platform(struct utsname *names);
