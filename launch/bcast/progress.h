/* A progress bar on stderr, if that is a terminal. */
#pragma once

#include "launch/bcast/sender.h"

struct progress {
	struct loop *loop;
	const struct sender *sender;
	struct loop_timer timer;
	int64_t began;
	bool is_drawn;
};

void progress_start(struct progress *progress, struct loop *loop, const struct sender *sender);
/* Draws it once more, and leaves its line. It need not have been started. */
void progress_stop(struct progress *progress);
