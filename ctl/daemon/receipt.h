/* What the controller learns from an order's tree, beyond who has obeyed. */
#pragma once

#include "base/text/strings.h"
#include "ctl/daemon/context.h"
#include "fanout/tree.h"
#include "wire/usage.h"

/* Of one step, on one node or added up over a subtree. */
struct node_sample {
	struct rangeset nodes; /* as in the configuration, once the receipt is complete */
	Yh__Usage *usage;
};

/* It speaks of nodes by their places in the order. */
struct receipt {
	const struct order *order;
	int64_t duration;
	int64_t *delays; /* for a timed ping: how long each took to answer its parent's call */
	struct rangeset lost;
	char *lost_names;	 /* or NULL */
	struct strings failures; /* of a reload or an image: sentences that name the nodes */
	Yh__FileSystemAnswers__Answer **answers;
	size_t answer_count, answer_capacity;
	struct node_sample *samples;
	size_t sample_count, sample_capacity;
	size_t facts_seen; /* by receipt_take_usage */
};

struct receipt receipt_open(const struct order *order);
void receipt_release(struct receipt *receipt);

/* The least delay that a parent is to report of a child. */
int64_t receipt_notable_delay(const struct order *order);
/* The core hears of it, if it is long. */
void receipt_note_delay(struct receipt *receipt, struct controller *controller, uint32_t place,
			int64_t delay);
/* Takes in the usage that has come so far. The core gets a release's, before it hears who obeyed.
 */
void receipt_take_usage(struct receipt *receipt, struct core *core, const struct tree_gather *done);
/* Takes in what the nodes have found, once each has answered or is lost. */
void receipt_complete(struct receipt *receipt, struct controller *controller,
		      const struct tree *tree);
