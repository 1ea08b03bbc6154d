/* What the controller knows. Anyone may read it; only the events of core.h change it. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/set/runs.h"
#include "conf/conf.h"
#include "ctl/core/node/marks.h"
#include "ctl/core/support/agenda.h"
#include "ctl/core/support/index.h"
#include "ctl/sched/holding.h"
#include "ctl/sched/need.h"
#include "ctl/store/records.pb-c.h"
#include "wire/limits.h"

/* Deadlines follow the steady clock. What is stored or shown follows the wall's. */
struct instant {
	int64_t steady, wall;
};

/* What some jobs hold of a node, or some steps of their job's share of it. */
struct usage {
	uint32_t users, cpus;
	uint64_t memory;
};

enum ping_state { PING_NONE, PING_WANTED, PING_SENT };

/* Why a node is a suspect. */
enum doubt { DOUBT_NONE, DOUBT_FAILED, DOUBT_RESTARTED, DOUBT_SLOW };

struct node {
	const struct conf_node *conf;
	struct usage running, completing;
	struct holding held; /* by both */
	bool known;	     /* it has answered or registered since the controller started */
	bool silent;	     /* NO_RESPOND */
	char *down;	     /* why the system has set it DOWN until it is next heard, or NULL */
	char *barred;	     /* why it is DOWN whether it answers or not, or NULL */
	int64_t down_since;
	struct mark marks[MARK_KINDS];
	bool stuck;    /* it has processes that cannot be killed */
	char *boot_id; /* or NULL */

	bool has_aes;
	char *paths; /* NULL if it has never registered */

	enum ping_state ping;
	bool missed_reload; /* and is yet to be sent a ping, which would tell it */
	int64_t heard_at, silent_since, next_ping, backoff;
	uint64_t heard_order; /* the latest order that had been given when it was last heard */
	char *refusal;	      /* why munge refused someone who claimed to be it, or NULL */
	int64_t next_inquiry; /* the soonest that such a claim may cause another ping */

	enum doubt doubt;
	int64_t doubt_ends;
	int64_t started;	   /* its daemon, by its own word; or 0 */
	uint64_t registered_order; /* as heard_order, for its latest registration */
};

enum share_state {
	SHARE_IN_USE,
	SHARE_OWED,  /* its job or step has ended, and the node is yet to be told */
	SHARE_ASKED, /* a release is on its way */
	SHARE_FREE,
};

/* A job's or step's part of one node. */
struct share {
	uint32_t node, tasks, cpus, memory;
	enum share_state state;
	bool in_hook;		       /* its release waits for the job's prolog or epilog */
	const struct holding *holding; /* one of its claim's, or of its job's */
};

/* What steps have of their job's share of a node, if they have less than all. */
struct loan {
	struct holding reserved; /* by exclusive steps */
	struct holding busy;	 /* by any: a hint, so that they keep out of each other's way */
};

/* The nodes of a job or step, from its start until each has confirmed its end. */
struct claim {
	struct job *job;
	struct step *step;    /* NULL in a job's own */
	char *nodes;	      /* outlives the shares */
	struct share *shares; /* by node */
	uint32_t count, unreleased;
	struct holding **holdings; /* neighbours that have the same point to one */
	size_t holding_count, holding_capacity;
	struct loan *loans; /* in a job's own: beside the shares, once a step has one */
	struct list *list;  /* once it has ended: core.releases_due or core.releases_awaited */
	struct list_item item;
};

/* Ties a job or step to the callers who asked for it, and ends it when they are gone. */
struct lease {
	struct job *job;
	struct step *step; /* NULL in a job's own */
	uint32_t uid;
	uint8_t token[RPC_TOKEN_SIZE];
	bool open, waived;
	struct list holders;
	struct alarm lapse;
	struct index_entry entry;
};

/* A job's, step's or tally's place in the store. */
struct record {
	int64_t key;
	bool is_step, is_tally, dirty, stored;
	struct list_item item;
};

/* A demand's lists, until it starts. Each is NULL if it is empty. */
struct node_filter {
	struct bitmap *required, *excluded;
	uint32_t *placed; /* from a placement: the tasks of each required node, in order */
	struct generics *generics;
};

struct step {
	struct job *job;
	uint32_t id;
	Yh__Demand *demand; /* as it was given */
	struct need need;
	struct node_filter filter;
	Yh__JobState state;
	char *why; /* it waits, or has ended */
	int64_t started;
	bool uses_aes; /* while it is pending, whether its caller can */
	bool reserves; /* its CPUs and memory are barred to other exclusive steps */

	struct claim claim;
	struct lease lease; /* never open in a step that came with its job */
	struct record record;
	struct alarm alarm; /* its time limit */
	struct index_entry entry;
	struct list_item item; /* in job.waiting_steps or job.started_steps */
};

struct job {
	uint32_t id, run;
	Yh__Allocate *request; /* with its partition named */
	Yh__Identity *identity;
	struct queue *queue; /* NULL if its partition has left the configuration */
	struct need need;
	struct node_filter filter;
	uint32_t time_limit;
	uint32_t node_count, cpu_count; /* while it is pending, the least that it needs */

	Yh__JobState state;
	Yh__Store__Reason reason;
	char *why;	/* it waits, if that is more than its turn; or it has ended */
	bool announced; /* its caller may be told that it waits */
	int64_t submitted, started, ended;
	uint32_t wait_status;
	Yh__Store__Hook hook;

	struct list waiting_steps, started_steps;
	struct list tallies;
	struct usage
		*step_usage; /* beside claim.shares. Only exclusive steps count CPUs and memory */
	uint32_t next_step, step_count;

	struct claim claim;
	struct lease lease;
	struct record record;
	struct alarm alarm; /* by its state: its announcement, its time limit or its purge */
	struct index_entry entry;
	struct list *list; /* queue.jobs, core.running or core.finished; NULL while it completes */
	struct list_item item, all_item;
};

/* A partition's pending jobs, and how far the scheduling pass has come through them. */
struct queue {
	const struct conf_partition *partition;
	uint32_t *nodes; /* the partition's, lightest first */
	uint32_t node_count;
	struct list jobs;
	struct job *cursor;	/* the next to look at */
	struct job *unexamined; /* from here on, jobs have no reason yet or an outdated one */
	bool blocked;		/* a job before the cursor waits for resources */
};

/* What the store has yet to be told. */
struct journal {
	struct list dirty;
	int64_t *deleted;
	size_t deleted_count, deleted_capacity;
	int64_t next_key;
	bool counters_dirty, nodes_dirty, states_dirty, urgent;
};

struct core {
	const struct conf *conf;
	uint64_t conf_digest;
	int64_t reconfigured; /* on the wall's clock, or 0 */
	struct instant now;
	struct agenda agenda;

	struct node *nodes; /* as in the configuration */
	struct alarm node_alarm;
	struct alarm health_alarm;
	int64_t next_round;	  /* of pings */
	struct rangeset suspects; /* the nodes that are in doubt */

	struct queue *queues; /* as the configuration's partitions */
	struct list jobs;     /* all, oldest first */
	struct list running, finished;
	struct index job_index, step_index, lease_index;
	uint64_t lease_salt;
	uint32_t next_job;
	bool freed;	    /* a waiting job may fit now */
	bool nodes_changed; /* a node has come or gone, so every job's reason may differ */

	struct journal journal;
	struct list news; /* holders who are due a notice */
	struct list releases_due, releases_awaited;
	bool pings_wanted;
	bool health_check_wanted;
	struct rangeset hooks_due; /* ids of jobs */
	bool revived;		   /* a node is back, and may be owed releases */
	uint64_t order_count;
	struct buffer remarks;
};

/* Each is NULL if there is none. */
struct job *core_find_job(const struct core *core, uint32_t id);
struct step *core_find_step(const struct core *core, uint32_t job, uint32_t id);
struct share *claim_find(const struct claim *claim, uint32_t node);

static inline uint64_t step_key(uint32_t job, uint32_t id)
{
	return (uint64_t)job << 32 | id;
}

static inline bool state_has_ended(Yh__JobState state)
{
	return state != YH__JOB_STATE__JOB_PENDING && state != YH__JOB_STATE__JOB_RUNNING;
}

/* Whether its grants wait for PrologSlurmctld. */
static inline bool job_is_preparing(const struct job *job)
{
	return job->hook == YH__STORE__HOOK__PROLOG;
}

/* Why it is DOWN, or NULL. */
static inline const char *node_down_reason(const struct node *node)
{
	return node->barred ?: node->marks[MARK_DOWN].reason ?: node->down;
}

static inline bool node_is_drained(const struct node *node)
{
	return node->marks[MARK_DRAIN].reason || node->marks[MARK_AILMENT].reason;
}

/* Whether it is not DOWN, drained or silent. One that is not yet known may be about to answer. */
static inline bool node_is_expected(const struct node *node)
{
	return !node->silent && !node_down_reason(node) && !node_is_drained(node);
}

/* The end of the run of nodes from `first` on that are `alike`, and those nodes' names. */
uint32_t core_group_nodes(const struct core *core, uint32_t first,
			  bool (*alike)(const struct node *a, const struct node *b), char **names);
bool node_has_same_traits(const struct node *a, const struct node *b);

/* Given or inherited from its job; or 0. */
uint32_t step_cpus_per_task(const struct step *step);

/* Appends each share's tasks and CPUs. */
void claim_to_runs(const struct claim *claim, struct runs *tasks, struct runs *cpus);

/*
 * Whether an ended job is waited for on that share's node. One that is lost or stuck is still owed
 * the release, but the job is not kept COMPLETING for it.
 */
bool share_is_completing(const struct core *core, const struct share *share);

/* As the commands show it: "Resources". */
const char *reason_name(Yh__Store__Reason reason);
