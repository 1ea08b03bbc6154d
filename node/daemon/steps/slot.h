/*
 * yhd's hold on one supervisor: its process, its socket in the spool and its cgroup, all under one
 * number. Since none of these names a job, a slot can be made before its step is known.
 */
#pragma once

#include "base/io/loop.h"
#include "base/text/strings.h"
#include "node/daemon/steps/berth.h"
#include "node/parcel.h"
#include "node/spawn.h"

struct slot;

/* What all of a node's slots share. */
struct slot_context {
	struct loop *loop;
	const char *program;
	char *const *environment;
	const char *cgroup;	 /* the node's, or NULL */
	const char *controllers; /* as in cgroup_create_job */
	/* A slot's `settled`, `clear` or `gone` has become true. Destroy it once it is gone. */
	void (*changed)(void *owner, struct slot *slot);
	/* Its supervisor is dead, and its cgroup is about to be removed. This may come again. */
	void (*closing)(void *owner, struct slot *slot);
	/* Offers the berth of a slot that is about to be gone. Returns whether it is taken. */
	bool (*vacated)(void *owner, const struct slot *slot, struct berth berth);
	void *owner;
};

struct slot {
	struct list_item item; /* for the owner */
	Yh__LedgerEntry step;  /* for the owner */
	bool is_metered;       /* for the owner: its final figures have been taken */
	uint64_t tasks_id;     /* for the owner: of its tasks' cgroup, once that is known */
	uint32_t number;
	uint32_t group; /* its job's cgroup: its own number, unless an earlier slot has made that */
	struct strings v1_groups; /* the owner sets these three, for the first handover */
	char *memory_group;
	bool hides_devices;
	bool ran_out;	/* the kernel has killed something there; known once it is clear */
	bool is_marked; /* its cgroups have been limited, shared or killed, and serve no other */
	Yh__ScriptEnd *script_end; /* of a batch script, once it is clear */
	char *failure;		   /* why its supervisor could not take up a step, or NULL */
	pid_t pid;
	bool settled; /* its tasks have started, and are not about to end */
	bool clear;   /* it has no process of the user's left */
	bool gone;    /* nothing at all is left */
	bool ending;
	bool has_passed_on; /* its berth, which stays although it is gone */

	const struct slot_context *context;
	struct berth berth;
	int channel, pidfd;
	struct loop_op hearing, dying;
	struct loop_timer timer;
	int64_t pause;
	char *cgroup;
	struct spawn *spawn;
	char *arguments[4], *programs[2];
};

/* Starts a supervisor, which then waits for a step. Takes the berth, which is new or vacant. */
int slot_create(const struct slot_context *context, struct berth berth, uint32_t group,
		const Yh__Parcel__Setup *setup, struct slot **created, struct error *error);
/* Takes over from an earlier yhd. If `pid` is 0 or no longer answers, it only clears up. */
struct slot *slot_recover(const struct slot_context *context, uint32_t number, uint32_t group,
			  pid_t pid);
/* Lets go, and leaves the supervisor as it is. */
void slot_destroy(struct slot *slot);

/* Gives the supervisor a copy of a link's socket. */
int slot_hand_over(struct slot *slot, Yh__Parcel__Handover *handover, int socket);
/* Has the supervisor signal its tasks. */
int slot_signal(struct slot *slot, Yh__SignalOrder *signal);
/* Has the supervisor end its tasks, and kills all that is left after `deadline`. */
void slot_end(struct slot *slot, int64_t deadline);
/* The same with no grace for the tasks. */
void slot_kill(struct slot *slot);
