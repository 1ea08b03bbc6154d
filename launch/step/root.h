/* yhrun as the root of a step's tree: from the launch request until every task has exited. */
#pragma once

#include "launch/lease.h"
#include "launch/step/directory.h"
#include "launch/step/request.h"
#include "launch/step/sink.h"
#include "wire/proto/tree.pb-c.h"

/* All borrowed. */
struct root_context {
	struct loop *loop;
	const struct launch_options *options;
	const struct request *request;
	struct shipment *shipment; /* the request's */
	struct lease *lease;
	const Yh__Granted *granted;
	Yh__Transport transport;
	struct directory *directory;
	struct sink *sink;
	/* Called once, when the user has been told all. The output may not all be written yet. */
	void (*concluded)(void *owner, int wait_status);
	void *owner;
};

struct root;

struct root *root_create(const struct root_context *context);

/* "7.0" */
const char *root_step_name(const struct root *root);
/* The sink is done with so many more records. */
void root_consume(struct root *root, size_t records);

void root_signal(struct root *root, int number);
/* Gives the task's terminal the size of ours. */
void root_resize(struct root *root);
/* Sends a signal, and soon after kills what is left. */
void root_end(struct root *root, int number);
/* Kills the tasks for a reason of yhrun's own, so their deaths are no news. */
void root_abandon(struct root *root);
/* The controller is ending the step. */
void root_expect_end(struct root *root);
void root_tell_states(const struct root *root);
