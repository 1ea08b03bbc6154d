/*
 * The yhattach commands that follow a step. Each is the root of a tree of its own, and gets the
 * node's recent output and then the rest. One that falls behind misses some: it never holds up
 * the tasks.
 */
#pragma once

#include "node/supervisor/step.h"
#include "wire/addresses.h"

struct watchers;

/* `left` is called whenever one has gone. */
struct watchers *watchers_create(const struct step *step, const struct addresses *addresses,
				 loop_callback *left, void *owner);
/* Only once there are none. */
void watchers_destroy(struct watchers *watchers);
bool watchers_are_gone(const struct watchers *watchers);

/* Takes a link that came with a credential for attaching. */
void watchers_admit(struct watchers *watchers, const Yh__Parcel__Handover *handover,
		    struct stream *parent);
void watchers_show(struct watchers *watchers, uint32_t rank, Yh__StepTag tag, struct bytes text);
/* There will be no more output. */
void watchers_finish(struct watchers *watchers);
