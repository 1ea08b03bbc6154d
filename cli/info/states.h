/* What a node's state and flags are called, and the words by which -t chooses among them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "wire/proto/cluster.pb-c.h"

/* The one thing that a table says of a node. */
enum node_state {
	NODE_COMPLETING,
	NODE_ALLOCATED_COMPLETING,
	NODE_MIXED,
	NODE_ALLOCATED,
	NODE_IDLE,
	NODE_RESERVED,
	NODE_POWERING_UP,
	NODE_IN_MAINTENANCE, /* from here on, it takes no jobs */
	NODE_DRAINING,
	NODE_DRAINED,
	NODE_FAILING,
	NODE_FAILED,
	NODE_DOWN,
	NODE_UNKNOWN,
};

enum node_state node_state(const Yh__NodeList__Group *group);
/* What states are sorted by. Unless it is told otherwise, yhinfo lists the highest first. */
uint32_t node_state_rank(const Yh__NodeList__Group *group);

/* These append "drng*", "draining*" and "MIXED+DRAIN+NOT_RESPONDING". */
void node_state_abridge(const Yh__NodeList__Group *group, struct buffer *text);
void node_state_name(const Yh__NodeList__Group *group, struct buffer *text);
void node_state_spell_out(const Yh__NodeList__Group *group, struct buffer *text);

/* Zeroed, it matches every node. */
struct state_choice {
	uint32_t words;
	bool needs_all;
};

/* Adds "idle,mix" for nodes in either state, or "idle&drain" for those in both. */
int state_choice_add(struct state_choice *choice, const char *text, struct error *error);
bool state_choice_takes(const struct state_choice *choice, const Yh__NodeList__Group *group);
