/* A whole tree in one process, on the in-memory transport and a simulated clock. */
#pragma once

#include "fanout/tree.h"

#define MODEL_PATIENCE (10 * SECOND)
#define MODEL_LATENCY MILLISECOND

enum { MODEL_DONE = 1 }; /* the gather that a node finishes after its last record */

struct model_node {
	struct model *model;
	uint32_t number;
	struct tree *tree;
	struct stream **streams; /* every one that it has had; NULL once closed */
	size_t stream_count, stream_capacity;
	bool dead, paused, ended;

	unsigned starts;
	uint32_t sent;		       /* records, up */
	uint32_t arrived;	       /* of those, at the root */
	uint32_t received[TREE_LANES]; /* records, down */
};

struct model {
	struct loop *loop;
	struct tree *root;
	struct model_node *nodes;
	uint32_t node_count;
	struct list calls;

	/* Set these before model_start. */
	const Yh__Shape *shape; /* in place of a plain one */
	uint32_t records_each;	/* that every node sends up */
	size_t record_size;
	Yh__Transport transport;
	bool root_stalls, nodes_stall; /* they consume nothing */

	unsigned root_calls, root_reports;
	size_t unconsumed;
};

struct model *model_create(uint32_t node_count);
void model_destroy(struct model *model);

void model_start(struct model *model, uint32_t width);
void model_run(struct model *model, int64_t time);
/* Sends the next numbered record. */
void model_broadcast(struct model *model, enum tree_lane lane, uint32_t number);

void model_kill(struct model *model, uint32_t node);
void model_pause(struct model *model, uint32_t number, bool paused);

bool model_is_done(const struct model *model);
/* "3,7-8", for the caller to free. */
char *model_lost(const struct model *model);
bool model_has_lost(const struct model *model, uint32_t node);
