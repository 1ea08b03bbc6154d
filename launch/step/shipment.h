/* yhrun --bcast: the step's program, as something to send. */
#pragma once

#include "launch/bcast/offer.h"
#include "launch/bcast/sender.h"
#include "launch/lease.h"
#include "launch/step/sink.h"

typedef void shipment_sent(void *owner, bool failed);

/* Zeroed, the step has none to send. */
struct shipment {
	struct bcast_options options;
	struct cargo cargo;
	Yh__Offer *offer;

	/* From shipment_send on. */
	struct strands_context way;
	struct sender *sender;
	struct sink *sink;
	shipment_sent *sent;
	void *owner;
};

/* Finds the program as a node would, and settles where it goes. Does nothing without --bcast. */
int shipment_find(struct shipment *shipment, const struct launch_options *options,
		  const struct place *place, struct error *error);
/* Reads it as it is now, which may be long after. */
int shipment_pack(struct shipment *shipment, struct error *error);

/* Down a tree that has the offer in its payload. It tells the user of any failure itself. */
void shipment_send(struct shipment *shipment, struct strands_context way, struct sink *sink,
		   shipment_sent *sent, void *owner);
/* The tree has gathered something, or has room again. */
void shipment_review(struct shipment *shipment);
/*
 * Once every task has exited, and no sooner, since nodes may share the program's directory. Returns
 * whether no node has it any more; if one has, GATHER_WITHDRAWN will become complete.
 */
bool shipment_withdraw(struct shipment *shipment);
