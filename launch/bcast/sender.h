/* The root's part in a broadcast, from the nodes' wants to their last word. See bcast.proto. */
#pragma once

#include "base/text/strings.h"
#include "launch/bcast/cargo.h"
#include "launch/bcast/options.h"
#include "launch/bcast/strands.h"

/* All borrowed. The tree has the offer in its payload. */
struct sender_context {
	struct strands_context way; /* without its `changed` and owner */
	const struct bcast_options *options;
	const struct cargo *cargo;
	bool is_for_step; /* so it keeps to that tree, and fails if any node does */
	/* Called once, when every node has stored the files or never will. */
	loop_callback *done;
	void *owner;
};

struct sender;

struct sender *sender_create(const struct sender_context *context);
/* The tree has gathered something, or has room again. */
void sender_review(struct sender *sender);
/* Has the nodes discard whatever is not in place yet. */
void sender_abort(struct sender *sender, const char *why);

/* Adds a sentence for each cause of failure so far. */
void sender_explain(const struct sender *sender, struct strings *failures);

struct sender_progress {
	uint64_t wanted, arrived; /* bytes of the files; both 0 until the nodes have said */
	uint64_t sent;		  /* bytes of chunks */
};

struct sender_progress sender_progress(const struct sender *sender);
