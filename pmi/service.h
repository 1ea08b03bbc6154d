/* The server's state, and what both protocols do with it: put, get and enter the fence. */
#pragma once

#include "base/list.h"
#include "pmi/request.h"
#include "pmi/server.h"
#include "pmi/table.h"

enum pmi_protocol {
	PMI_NONE, /* before init, and again after finalize */
	PMI_1,
	PMI_2,
};

struct pmi_task {
	struct pmi_server *server;
	uint32_t index;
	enum pmi_protocol protocol;
	struct buffer input;
	bool is_in_fence;
	char *fence_thread; /* PMI-2: the thread that entered, if the task named one */
	size_t wait_count;  /* PMI-2: its share of the server's `waits` */
};

struct pmi_server {
	const struct pmi_handlers *handlers;
	void *owner;
	char *name;	 /* of the step's key space */
	uint32_t *ranks; /* of the tasks here */
	uint32_t rank_count;
	uint32_t application;

	struct pmi_task *tasks;
	uint32_t task_count, arrived_count;

	struct pmi_table known;		  /* the step's: what was learnt, and what was put here */
	struct pmi_table unpublished;	  /* put here since the last fence */
	struct pmi_table job_attributes;  /* fixed */
	struct pmi_table node_attributes; /* never leave this node */
	struct list waits;		  /* for node attributes */

	struct buffer reply; /* the one being written */
};

/* A row of a protocol's table of commands. `handle` returns 0 or -EPROTO. */
struct pmi_command {
	const char *name;
	int (*handle)(struct pmi_task *task, const struct pmi_request *request,
		      struct error *error);
};

/* NULL if no row has that name. */
const struct pmi_command *pmi_command_find(const struct pmi_command *commands, size_t count,
					   const char *name);

/* Sends the server's `reply` and empties it. */
void pmi_task_send_reply(struct pmi_task *task);

/* These store a request's key and value: for the whole step, or for this node. */
int pmi_task_put(struct pmi_task *task, const struct pmi_request *request, struct error *error);
int pmi_task_put_attribute(struct pmi_task *task, const struct pmi_request *request,
			   struct error *error);
/* What the step has under `key`, or NULL. */
const char *pmi_task_get(const struct pmi_task *task, const char *key);

/* The last task to enter has the node's pieces published. The reply is due on release. */
int pmi_task_enter_fence(struct pmi_task *task, struct error *error);

/* Passes a request to abort on to the owner. It gets no reply. */
int pmi_task_abort(struct pmi_task *task, const struct pmi_request *request, struct error *error);
