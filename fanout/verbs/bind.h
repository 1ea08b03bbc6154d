/* Finding an address of this host that belongs to a verbs device. */
#pragma once

#include "fanout/verbs/library.h"

/* Makes an id with a free port: at the socket's own address if that is one, or else the first. */
int verbs_bind(struct rdma_event_channel *channel, int socket, struct rdma_cm_id **bound,
	       struct error *error);
