/* yhqueue --follow. */
#pragma once

#include "cli/queue/options.h"

/*
 * Prints the jobs that match, and then a row whenever one changes its state. Once the controller
 * has answered, only a failure of stdout ends it, and with that the process.
 */
int queue_follow(struct contact *contact, struct queue_options *options,
		 struct queue_layout *layout, struct error *error);
