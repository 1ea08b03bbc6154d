/* The in-memory transport, for simulations and tests: two streams joined by a delay. */
#pragma once

#include "base/io/stream.h"

/* What is flushed at one end arrives at the other `latency` microseconds later. */
void memory_connect(struct loop *loop, int64_t latency, struct stream **caller,
		    struct stream **called);

/* A machine: one processor, and one link that all its streams share. Zeroed, it costs no time. */
struct memory_host {
	uint64_t rate;		 /* bytes a second, each way; 0 for no limit */
	uint64_t sent, received; /* bytes so far */
	/* When each is next free, in nanoseconds, since a small frame takes less than one tick. */
	int64_t processor_free, output_free, input_free;
};

/* As memory_connect, between hosts that outlive the streams. Like TCP, it costs a round trip. */
void memory_call(struct loop *loop, int64_t latency, struct memory_host *from,
		 struct memory_host *to, struct stream **caller, struct stream **called);
/*
 * Occupies a host's processor, after any earlier work, and returns how long it is until that ends.
 * What the host flushes meanwhile leaves only then.
 */
int64_t memory_work(struct loop *loop, struct memory_host *host, int64_t time);

/* Makes an end deaf and mute, as if its process were stopped, or lets it catch up. */
void memory_pause(struct stream *stream, bool paused);
