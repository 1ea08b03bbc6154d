/* The root of the trees that carry a broadcast's chunks, to just the nodes that want them. */
#pragma once

#include "fanout/bcast/course.h"
#include "fanout/tree.h"
#include "launch/step/directory.h"

/* All borrowed. */
struct strands_context {
	struct tree_setup setup; /* without its handlers and owner */
	struct tree_plan plan;	 /* of the tree that brought the offer */
	struct tree *tree;	 /* that one */
	const struct rangeset *suspects;
	struct directory *directory;
	loop_callback *changed; /* there is room again, or a node is lost */
	void *owner;
};

struct strands;

/* Nodes are numbered as in the tree that brought the offer. */
struct strands *strands_create(const struct strands_context *context, struct course course,
			       const struct rangeset *nodes);

bool strands_have_room(const struct strands *strands);
void strands_send(struct strands *strands, struct bytes chunk);
/* As tree_backlog. */
size_t strands_backlog(const struct strands *strands);

typedef void loss_sink(void *owner, const char *cause, const struct rangeset *nodes);
void strands_tell_losses(const struct strands *strands, loss_sink *sink, void *owner);
