/* A job or a step as the command that asked for it holds it: for as long as the command lives. */
#pragma once

#include "launch/launch.h"

struct lease_handlers {
	/* The grant lasts as long as the lease. */
	void (*granted)(void *owner, const Yh__Granted *granted);
	/* It was refused, or ended by someone else. `why` is a whole sentence. */
	void (*lost)(void *owner, const char *why);
};

/* Where the command was called, and where its tasks are to run. */
struct place {
	char *current, *directory; /* absolute */
	char host[256];
};

int place_find(struct place *place, const struct launch_options *options, struct error *error);
void place_release(struct place *place);
/* What every kind of job asks for. It borrows from both. */
Yh__Allocate lease_describe_job(const struct launch_options *options, const struct place *place);

struct lease;

/* Asks for a step, or for an allocation alone. Tells the user if there is a wait. */
struct lease *lease_request(struct loop *loop, const struct launch_options *options,
			    const struct place *place, bool for_step,
			    const struct lease_handlers *handlers, void *owner);
void lease_destroy(struct lease *lease);

struct rpc_client *lease_controller(const struct lease *lease);
/* A step's, once it is granted. */
const Yh__Credential *lease_credential(const struct lease *lease);

/* The wait status with which to end if it is lost before anything has run. */
int lease_failure_status(const struct lease *lease);

/* The step has lost a node, which the controller is to hear with its end. */
void lease_note_lost_node(struct lease *lease);
/* Gives it back, or stops waiting for it. No handler is called again, and `done` is called later.
 */
void lease_finish(struct lease *lease, int wait_status, bool cancelled, loop_callback *done);

/* As a shell would show it: 128 plus the signal for a process that was killed. */
int exit_code_of(int wait_status);
