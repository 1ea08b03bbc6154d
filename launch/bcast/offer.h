/* From a broadcast's options to its cargo, and to the offer that describes that to the nodes. */
#pragma once

#include "launch/bcast/cargo.h"
#include "launch/bcast/options.h"
#include "wire/proto/bcast.pb-c.h"

/* Lists and hashes the files, which takes a while. Free *offer with message_free. */
int offer_prepare(const struct bcast_options *options, struct cargo *cargo, Yh__Offer **offer,
		  struct error *error);
