/* The options for sending files that yhbcast and yhrun share. */
#pragma once

#include "cli/options/parser.h"
#include "conf/conf.h"
#include "launch/bcast/options.h"

struct bcast_request {
	struct bcast_options options;
	bool has_codec, has_libraries;
};

/* These take the whole request as their field. */
option_setter bcast_set_codec, bcast_set_libraries, bcast_set_excluded;

/* Fills in from the configuration whatever the user has not said. */
struct bcast_options bcast_request_complete(const struct bcast_request *request,
					    const struct conf *conf);
