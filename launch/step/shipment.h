/* yhrun --bcast: the step's program, as something to send. */
#pragma once

#include "launch/bcast/offer.h"
#include "launch/lease.h"

/* Zeroed, the step has none to send. */
struct shipment {
	struct bcast_options options;
	struct cargo cargo;
	Yh__Offer *offer;
};

/* Finds the program as a node would, and settles where it goes. Does nothing without --bcast. */
int shipment_find(struct shipment *shipment, const struct launch_options *options,
		  const struct place *place, struct error *error);
/* Reads it as it is now, which may be long after. */
int shipment_pack(struct shipment *shipment, struct error *error);
