/* The supervisor as a member of its step's tree: from the launch request to the last exit. */
#pragma once

#include "node/supervisor/context.h"

struct member_status {
	bool settled, clear; /* as in Parcel.Status */
	bool done;	     /* no process and no link is left */
};

struct member;

/* Takes the first link from a parent, and borrows `handover`. We must be the user by now. */
struct member *member_create(const struct member_context *context,
			     const Yh__Parcel__Handover *handover, struct stream *parent);
/* Only once it is done. */
void member_destroy(struct member *member);

/* A further link: an ancestor's who would adopt us, or yhattach's. */
void member_offer_link(struct member *member, const Yh__Parcel__Handover *handover,
		       struct stream *parent);
/* The job's prolog has ended. */
void member_take_leave(struct member *member, const Yh__Parcel__Leave *leave);
/* The job or step has ended: SIGTERM, then SIGKILL after KillWait. */
void member_terminate(struct member *member);
/* Signals the tasks that have started, unless this order has come before. */
void member_signal(struct member *member, const Yh__SignalOrder *order);
/* Leaves the tree and kills the tasks. */
void member_kill(struct member *member);
/* On SIGCHLD. */
void member_reap(struct member *member);
struct member_status member_status(const struct member *member);
