/*
 * The fan-out tree: one process's part of it, whether the root or a member. It carries
 *
 *  - a payload to every node, which each forwards before it acts on it;
 *  - records down, in lanes, so that a full one never delays the control lane;
 *  - records up, within a window on each link;
 *  - gathers up: facts that are merged at every level.
 *
 * A parent adopts the children of a child that is dead or slow. Nothing of the living is lost,
 * repeated or reordered by that. Handlers may call any of these functions, even tree_destroy.
 */
#pragma once

#include "base/io/stream.h"
#include "base/set/hostlist.h"
#include "base/set/rangeset.h"
#include "wire/proto/tree.pb-c.h"
#include "wire/seal.h"

enum tree_lane {
	TREE_CONTROL, /* small records, which wait for nothing */
	TREE_RESULTS, /* large ones that the root holds anyway: they wait for the link */
	TREE_BULK,    /* a stream: the root also waits for every member to consume it */
	TREE_LANES,
};

/* The most that one record may hold. */
#define TREE_RECORD_SIZE (256 * KIB)

/* When a member passes a gather on. Whatever the pace, it does not hold news for long. */
enum tree_pace {
	TREE_LAZY,    /* with the next other report */
	TREE_PROMPT,  /* as soon as its subtree has finished */
	TREE_ORDERED, /* the same, but behind the records that came before it */
	TREE_URGENT,  /* at once */
};

/* The tree's own gather: each key is a cause, as text, and its members are nodes. */
enum { TREE_LOST = 0 };

struct tree_fact {
	struct bytes key; /* followed by a zero byte */
	struct rangeset members;
	bool unsent, retracted;
};

/* All that is known of a gather so far. Facts keep their places, and only grow. */
struct tree_gather {
	uint32_t id;
	struct tree_fact *facts;
	size_t fact_count;
	struct rangeset finished; /* nodes */
	bool complete;		  /* every node has finished or is lost */
};

struct tree_handlers {
	/* The transport. It may fail with -EAGAIN, to be asked again shortly. */
	int (*dial)(void *owner, const char *node, struct stream **stream);
	/* A record, whose bytes are borrowed. Bulk and upward ones await tree_consume. */
	void (*record)(void *owner, uint32_t tag, struct bytes bytes);
	/* tree_has_room has become true. */
	void (*room)(void *owner);
	/* A child has answered, so many microseconds after it was called. */
	void (*answered)(void *owner, uint32_t node, int64_t delay);

	/* At the root: a gather has grown, or has become complete. */
	void (*gathered)(void *owner, const struct tree_gather *gather);

	/* At a member: the payload is here, and on its way to the children. */
	void (*started)(void *owner, struct bytes payload);
	/* At a member: a gather is about to go up. It may only contribute to that, and retract. */
	void (*reporting)(void *owner, const struct tree_gather *gather);
	/* At a member: the root has closed the tree, or is out of reach. Destroy it. */
	void (*ended)(void *owner);
};

/* Handlers that an owner has no use for may be NULL. */
struct tree_setup {
	struct loop *loop;
	struct key key;
	Yh__Cipher cipher;
	const Yh__SignedCredential *credential; /* borrowed; NULL for the controller's tree */
	const struct tree_handlers *handlers;
	void *owner;
};

/* What only the root decides. All is copied. */
struct tree_plan {
	const char *nodes; /* a valid expression: everyone speaks of nodes by their place in it */
	const Yh__Shape *shape; /* valid for those nodes */
	int64_t patience;	/* after which a silent child is lost */
	Yh__Transport transport;
	uint32_t strand; /* as in Opening */
	struct bytes payload;
};

struct tree;

struct tree *tree_create_root(const struct tree_setup *setup, const struct tree_plan *plan);
/* Takes the stream on which a valid `opening` came. `patience` holds until the root's arrives. */
struct tree *tree_create_member(const struct tree_setup *setup, const Yh__Opening *opening,
				struct stream *parent, int64_t patience);
/* Takes the stream of a further valid opening: an ancestor's, who would adopt this member. */
void tree_offer_parent(struct tree *tree, const Yh__Opening *opening, struct stream *parent);
/* At the root, or once `ended`, this ends the tree below too. Otherwise the children are orphans.
 */
void tree_destroy(struct tree *tree);

const struct hostlist *tree_nodes(const struct tree *tree);
/* At a member that has started. */
uint32_t tree_own_node(const struct tree *tree);
/* The expression for some of them, for the caller to free. */
char *tree_format_nodes(const struct tree *tree, const struct rangeset *nodes);
/* Changes how long this process waits for its own children. It probes them thrice in that time. */
void tree_set_patience(struct tree *tree, int64_t patience);
/* The patience for a step whose tasks are running: that of the controller, where 0 is endless. */
int64_t tree_long_patience(int64_t message_timeout, int64_t node_timeout);

/* From the root, to every member. */
void tree_broadcast(struct tree *tree, enum tree_lane number, uint32_t tag, struct bytes bytes);
/* From a member, to the root. */
void tree_send(struct tree *tree, uint32_t tag, struct bytes bytes);
/* Whether to send more: up from a member, or down the bulk lane from the root. */
bool tree_has_room(const struct tree *tree);
/* At the root: how much the bulk lane may hold. Any member may have to keep as much. */
void tree_set_window(struct tree *tree, size_t window);
/* At the root: how much of the bulk lane some member is not known to have consumed. */
size_t tree_backlog(const struct tree *tree);
/* The owner is done with its oldest `count` records that awaited this. */
void tree_consume(struct tree *tree, size_t count);

/* From a member: adds to the fact with that key. With NULL for `members`, it adds plain data. */
void tree_contribute(struct tree *tree, uint32_t id, enum tree_pace pace, struct bytes key,
		     const struct rangeset *members);
/* The same with one member. */
void tree_contribute_one(struct tree *tree, uint32_t id, enum tree_pace pace, struct bytes key,
			 uint32_t member);
/* Keeps plain data from going up, once the member has contributed what stands for it. */
void tree_retract(struct tree *tree, uint32_t id, size_t fact);
/* This member has no more to add. */
void tree_finish(struct tree *tree, uint32_t id, enum tree_pace pace);
/* At the root: has a gather complete even if every node is lost before it reports. */
void tree_expect(struct tree *tree, uint32_t id);
/* NULL if nothing of it has come. */
const struct tree_gather *tree_gather(const struct tree *tree, uint32_t id);
/* Frees a gather that the root is known to have in full. */
void tree_forget(struct tree *tree, uint32_t id);
