/*
 * The PMI-1 and PMI-2 service for one node's tasks of a step. It does no I/O: its owner feeds it
 * what each task wrote to PMI_FD, and carries its answers and its fences. Tasks are numbered from
 * 0 on the node. Each task's first message tells which protocol it speaks.
 */
#pragma once

#include "base/error.h"
#include "base/set/layout.h"

/* Borrowed for the server's life. */
struct pmi_step {
	uint32_t job, step;
	uint32_t node;
	uint32_t application; /* MPI_APPNUM, which all tasks of a node share */
	const struct layout *layout;
};

/* No handler may call back into the server. */
struct pmi_handlers {
	/* Bytes for a task's socket. */
	void (*send)(void *owner, uint32_t task, struct bytes bytes);
	/* A task has entered the fence. */
	void (*arrive)(void *owner, uint32_t task);
	/* Once every task here has: a piece, of at most PMI_PIECE_SIZE, of what they put. */
	void (*publish)(void *owner, struct bytes piece);
	/* After the last piece, if there were any. */
	void (*ready)(void *owner);
	/* A task asks for the step's end. `message` may be empty. */
	void (*abort)(void *owner, uint32_t task, int exit_code, const char *message);
};

enum { PMI_PIECE_SIZE = 64 * 1024 };

struct pmi_server;

struct pmi_server *pmi_server_create(const struct pmi_step *step,
				     const struct pmi_handlers *handlers, void *owner);
void pmi_server_destroy(struct pmi_server *server);

/* Takes any part of a task's stream. -EPROTO, with the cause, if it is not PMI or past a limit. */
int pmi_server_input(struct pmi_server *server, uint32_t task, struct bytes bytes,
		     struct error *error);

/* Learns published pieces, whole and end to end, in any order. Repeats are harmless. */
int pmi_server_learn(struct pmi_server *server, struct bytes pieces);
/* Lets the tasks out of the fence, once every node's pieces are learnt. */
void pmi_server_release(struct pmi_server *server);

/* Whether a task has begun PMI and not finalised it. */
bool pmi_server_is_unfinished(const struct pmi_server *server, uint32_t task);
