/* One node's PMI server under test, with a record of all that it told its owner. */
#pragma once

#include "base/buffer.h"
#include "pmi/server.h"

enum { MOST_TASKS = 4 };

/* Of step 7.3, which has 2, 2 and 3 tasks on its three nodes. */
struct node {
	struct runs tasks_per_node;
	struct layout *layout;
	struct pmi_step step;
	struct pmi_server *server;
	struct error error;

	struct buffer replies[MOST_TASKS];
	struct buffer pieces;
	unsigned arrivals, piece_count, ready_count;
	uint32_t abort_task;
	int abort_code;
	char *abort_message;
};

struct node *node_create(uint32_t index);
/* The same, with every task past the `init` of that version of PMI. */
struct node *node_create_speaking(uint32_t index, int version);
void node_destroy(struct node *node);
DEFINE_AUTO(node)

/* What pmi_server_input returns for this text: as it is, or with PMI-2's length before it. */
int node_write(struct node *node, uint32_t task, const char *text);
int node_write_frame(struct node *node, uint32_t task, const char *text);

/* These check, and then forget, everything that a task has been sent. */
void assert_replied(struct node *node, uint32_t task, const char *expected);
void assert_replied_frame(struct node *node, uint32_t task, const char *expected);

/* A request that is accepted, and its reply. */
void assert_exchange(struct node *node, uint32_t task, const char *request, const char *reply);
void assert_frame_exchange(struct node *node, uint32_t task, const char *request,
			   const char *reply);

/* `result` is -EPROTO, and the sentence holds `cause`. */
void assert_refused(const struct node *node, int result, const char *cause);

/* `count` copies of a letter, for the caller to free. */
char *repeat_letter(char letter, size_t count);
