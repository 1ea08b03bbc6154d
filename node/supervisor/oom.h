/* Watches for the kernel killing a step's processes for want of memory, to tell their user. */
#pragma once

#include "base/io/loop.h"
#include "node/node.pb-c.h"

struct oom;

/* While we are root, which the kernel's log needs. NULL if the step's memory has no limit. */
struct oom *oom_create(struct loop *loop, const Yh__Parcel__Handover *handover);
/* These accept NULL. */
void oom_destroy(struct oom *oom);

/* From now on `killed` gets a sentence for each kill, with the process, the limit and the peak. */
void oom_watch(struct oom *oom, void (*killed)(void *owner, const char *text), void *owner);
/* Tells of any at once. */
void oom_check(struct oom *oom);
