/* This node's share of a step, as every part of the supervisor sees it. */
#pragma once

#include "base/set/layout.h"
#include "base/text/strings.h"
#include "fanout/tree.h"
#include "node/node.pb-c.h"
#include "wire/proto/step.pb-c.h"

struct member_context;
struct watchers;

struct step {
	struct loop *loop;
	struct tree *tree; /* NULL once it has ended: there is nobody left to tell */
	struct watchers *watchers;
	const Yh__Credential *credential;
	const Yh__Launch *launch;

	const Yh__Parcel__Setup *setup;
	struct plugins *plugins; /* or NULL */
	bool hides_devices;	 /* as in Handover */
	uint64_t memory_limit;	 /* likewise, or 0 */
	int roll;		 /* where yhd looks for the tasks' usage */

	/* These come with the launch request. Tasks are numbered from 0 on the node. */
	uint32_t node; /* its place in the step */
	uint32_t cpus, task_count;
	struct layout *layout;
	uint32_t *ranks;
	char *program;		       /* where it has been broadcast to, or NULL */
	struct strings pmix_variables; /* none unless PMIx is on offer */

	uint32_t fence; /* the gather of the one that is next or under way */

	/* Takes warnings in place of the tree; or NULL. */
	void (*warn)(void *owner, const char *text);
	void *warn_owner;
};

/* What is known of a step before its launch request has come. */
struct step step_begin(const struct member_context *context, const Yh__Parcel__Handover *handover);
/* Reads the launch request, and works out the node's share. False if it makes no sense. */
bool step_learn(struct step *step, struct bytes launch);
void step_release(struct step *step);

/* Adds a task's rank to the fact whose key is `message`, packed; or empty, if that is NULL. */
void step_report(const struct step *step, uint32_t gather, enum tree_pace pace, const void *message,
		 uint32_t task);
/* Has the user told about a task at once. */
void step_warn(const struct step *step, uint32_t task, const char *text);
/* The same, and has the step ended with `wait_status`. */
void step_abort(const struct step *step, uint32_t task, int wait_status, const char *text);
/* The same, for a task that has called MPI_Abort or its like. */
void step_abort_as_asked(const struct step *step, uint32_t task, int exit_code,
			 const char *message);
/* Has the user told about all of the node's tasks, and the step fail once it is over. */
void step_fail(void *step, const char *text);
/* For --timing. */
void step_report_delay(const struct step *step, uint32_t node, Yh__Delay__Part part, int64_t delay);
/* How promptly to say that the tasks have started: only --timing cares. */
enum tree_pace step_start_pace(const struct step *step);
