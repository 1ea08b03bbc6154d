/* Carries the core's orders down trees, and reports each node's answer or silence back to it. */
#pragma once

#include "ctl/daemon/receipt.h"

struct courier *courier_create(struct controller *controller);
/* Abandons what is under way. */
void courier_destroy(struct courier *courier);

/* Takes the order. It leaves after the replies that have been written in this turn of the loop. */
void courier_send(struct courier *courier, struct order *order);

/* `receipt` is borrowed, and NULL if we are stopping. */
typedef void courier_receipt(void *owner, const struct receipt *receipt);
/* The same as courier_send, and says how it went once every node has answered or is lost. */
void courier_send_with_receipt(struct courier *courier, struct order *order,
			       courier_receipt *receipt, void *owner);
