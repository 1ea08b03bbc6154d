/* Messages between yhd and a supervisor, on a sequenced-packet socket that can pass descriptors. */
#pragma once

#include <errno.h>

#include "node/node.pb-c.h"
#include "wire/message.h"

/* Never blocks. `passed` is a descriptor for the receiver to have too, or -1. */
int parcel_send(int socket, Yh__Parcel *parcel, int passed);

/*
 * -EAGAIN if there is none, and -EPIPE at the end. The caller frees *parcel with message_free,
 * and closes *passed unless it is -1.
 */
int parcel_receive(int socket, Yh__Parcel **parcel, int *passed);
