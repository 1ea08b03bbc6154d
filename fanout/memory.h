/* The in-memory transport, for simulations and tests: two streams joined by a delay. */
#pragma once

#include "base/io/stream.h"

/* What is flushed at one end arrives at the other `latency` microseconds later. */
void memory_connect(struct loop *loop, int64_t latency, struct stream **caller,
		    struct stream **called);

/* Makes an end deaf and mute, as if its process were stopped, or lets it catch up. */
void memory_pause(struct stream *stream, bool paused);
