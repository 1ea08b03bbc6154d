/*
 * A node's part in a broadcast: see bcast.proto. It writes from the loop, so a disk that hangs
 * silences the node, and the tree goes round it as round any other.
 */
#pragma once

#include "fanout/tree.h"
#include "node/node.pb-c.h"
#include "wire/addresses.h"
#include "wire/proto/bcast.pb-c.h"

/* All borrowed. */
struct receiver_context {
	struct tree_setup setup; /* without its handlers and owner */
	struct tree *tree;	 /* that brought the offer */
	const Yh__Offer *offer;
	const Yh__Credential *credential;
	const Yh__Parcel__Setup *node;
	const struct addresses *addresses;
	/* For a step's program, or NULL: every node has it, until it is withdrawn. */
	void (*start)(void *owner, const char *path);
	void *owner;
};

struct receiver;

struct receiver *receiver_create(const struct receiver_context *context);
/* Until this it touches no file, and the root sends no chunk. */
void receiver_start(struct receiver *receiver);
/* Before its tree. */
void receiver_destroy(struct receiver *receiver);

/* A record from that tree. One that is not a broadcast's is ignored. */
void receiver_take(struct receiver *receiver, uint32_t tag, struct bytes bytes);
/* Takes the stream of an opening for a strand. */
void receiver_join(struct receiver *receiver, const Yh__Opening *opening, struct stream *parent);
/* Keeps nothing that is not in place yet, and tells the root, with `why` unless that is NULL. */
void receiver_give_up(struct receiver *receiver, const char *why);
