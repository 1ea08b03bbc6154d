/* Carries the core's orders down trees, and reports each node's answer or silence back to it. */
#pragma once

#include "ctl/daemon/context.h"

struct courier *courier_create(struct controller *controller);
/* Abandons what is under way. */
void courier_destroy(struct courier *courier);

/* Takes the order. It leaves after the replies that have been written in this turn of the loop. */
void courier_send(struct courier *courier, struct order *order);
