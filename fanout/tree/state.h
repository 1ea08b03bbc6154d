/*
 * The tree's state, which the files of this folder share. Events only change it and call
 * tree_wake. Once per turn of the loop, the tree then sends whatever the state says is due, so
 * nothing depends on the order of events, and a new link catches up by the same code.
 */
#pragma once

#include "fanout/shape.h"
#include "fanout/tree.h"
#include "fanout/tree/link.h"
#include "fanout/tree/record.h"
#include "fanout/tree/upgrade.h"

/* How much may await acknowledgement on one link going up, and at first in the bulk lane. */
#define TREE_WINDOW (512 * KIB)

enum child_phase {
	CHILD_CALLING, /* no answer yet */
	CHILD_ANSWERED,
	CHILD_READY, /* it has said where it stands in the lanes */
	CHILD_GONE,  /* lost, or adopted by an ancestor */
};

struct child {
	struct list_item item;
	struct tree *tree;
	struct range subtree; /* positions */
	uint32_t node;
	enum child_phase phase;
	struct link link;

	int64_t called;
	int64_t pause; /* before the next attempt */
	struct loop_timer retry, deadline;
	unsigned probes; /* since it was last heard */
	bool bypassed;	 /* its children have been adopted */
	bool unlocated;	 /* it has not been called, for want of its address */
	bool departed, departure_told;

	uint64_t lane_sent[TREE_LANES], lane_acked[TREE_LANES];
	uint64_t consumed, consumed_told; /* counts of the records that it sent up */
};

/* A link to an ancestor: the parent, or one that may become it. */
struct uplink {
	struct list_item item;
	struct tree *tree;
	struct link link;
	bool keyed;	 /* its Start has come */
	bool waiting;	 /* for the payload, which comes by verbs */
	bool left;	 /* it has been told that we have a better parent */
	bool garbled;	 /* it has been told that nothing more of it can be read */
	uint32_t sender; /* as in Start */
	struct loop_timer deadline;
};

struct lane {
	struct queue queue; /* what some node of the subtree is not known to be done with */
	uint64_t consumed;  /* by this node */
	bool ack_due;
	struct record_source source; /* at the root */
	size_t weight_unmarked;	     /* since the root last asked for an acknowledgement */
};

struct upward {
	struct queue queue; /* what the root is not known to be done with */
	uint64_t sent;	    /* a position in the queue */
	uint64_t link_base; /* the position at which the parent's link began */
	size_t weight_sent, weight_own;
	struct record_source source;
	uint64_t *expected; /* at the root: each node's next sequence number */
};

struct tree {
	struct tree_setup setup;
	bool is_root, started, closing, destroyed;
	struct loop_chore chore;
	loop_callback *catch_up;

	/* From the Start. */
	char *expression;
	struct hostlist *nodes;
	Yh__Shape *shape;
	struct range subtree; /* positions; at a member, its own first */
	Yh__Transport transport;
	uint32_t strand; /* from the Opening */
	int64_t first_patience;
	struct buffer payload;

	struct list children;
	int64_t patience;
	struct loop_timer probing;

	struct uplink *parent; /* NULL at the root and in an orphan */
	struct list uplinks;
	struct loop_timer orphaned;

	struct lane lanes[TREE_LANES];
	size_t window; /* of the bulk lane, at the root */
	struct upward upward;
	bool was_full;

	struct list gathers;
	struct rangeset members; /* the nodes of the subtree, once a gather has needed them */
	struct rangeset excused; /* those that are lost, or report through an ancestor */
	struct loop_timer linger;
};

static inline void tree_wake(struct tree *tree)
{
	if (!tree->destroyed)
		loop_defer(tree->setup.loop, &tree->chore, tree->catch_up, tree);
}

static inline struct range tree_below(const struct tree *tree)
{
	return (struct range){tree->subtree.first + !tree->is_root, tree->subtree.end};
}

/* The links that this process has in the tree, unless it adopts. */
static inline uint32_t tree_link_count(const struct tree *tree)
{
	return shape_child_count(tree->shape, tree_below(tree)) + !tree->is_root;
}

/* start.c: a link's first frames. With TRANSPORT_VERBS the payload is sent apart, and later. */
void start_send(struct child *child, char *name);
void start_send_payload(struct child *child);
int start_learn_place(struct tree *tree, const Yh__Start *start);

/* children.c: the links downward. */
void children_call(struct tree *tree);
void children_set_patience(struct tree *tree, int64_t patience);
void children_tell_departures(struct tree *tree);
void children_release(struct tree *tree);

/* parent.c: the links upward. */
void parent_offer(struct tree *tree, const Yh__Opening *opening, struct stream *stream);
void parent_await(struct tree *tree, int64_t patience);
void parent_release(struct tree *tree);

/* downward.c: the lanes. Functions that take frames return a negative errno for bad ones. */
int downward_take_record(struct tree *tree, const Yh__Record *message, struct bytes body);
int downward_take_ready(struct child *child, const Yh__Up__Positions *positions);
int downward_take_ack(struct child *child, const Yh__Up__Positions *positions);
bool downward_is_behind(const struct child *child);
void downward_meet_parent(struct tree *tree);
void downward_catch_up(struct tree *tree);

/* upward.c: records to the root. */
int upward_take_record(struct child *child, const Yh__Record *message, struct bytes body);
int upward_take_ack(struct tree *tree, uint64_t count);
void upward_consume(struct tree *tree, size_t count);
void upward_meet_parent(struct tree *tree);
void upward_catch_up(struct tree *tree);

/* gather.c: facts to the root. */
int gather_take_report(struct tree *tree, const Yh__Report *report);
void gather_excuse(struct tree *tree, struct range positions);
void gather_meet_parent(struct tree *tree);
void gather_catch_up(struct tree *tree);
void gather_release(struct tree *tree);
