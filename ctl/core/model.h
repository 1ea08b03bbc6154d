/* What the controller knows. Anyone may read it; only the events of core.h change it. */
#pragma once

#include <bsd/sys/tree.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/set/runs.h"
#include "conf/cluster/partition_edits.h"
#include "conf/conf.h"
#include "conf/keys/licenses.h"
#include "ctl/core/node/marks.h"
#include "ctl/core/node/vitals.h"
#include "ctl/core/support/agenda.h"
#include "ctl/core/support/commons.h"
#include "ctl/core/support/index.h"
#include "ctl/sched/fit/crowd.h"
#include "ctl/sched/fit/holding.h"
#include "ctl/sched/fit/need.h"
#include "ctl/sched/priority.h"
#include "ctl/store/records.pb-c.h"
#include "wire/limits.h"
#include "wire/proto/control.pb-c.h"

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

/* The manual's flags POWER_SAVE and POWER_UP. The second lasts until the node is next heard. */
enum power { POWER_ON, POWER_SAVE, POWER_UP };

/* A node's part in power saving. */
struct slumber {
	bool is_managed;     /* the site has the programs */
	bool program_is_due; /* the one that goes with its power flag */
	int64_t deadline;    /* since that ran: when it may be woken, or must have woken */
};

/* So many nodes have had a program in the minute that began then. */
struct allowance {
	int64_t since;
	uint32_t used;
};

/* What `yhcontrol update` has put in place of a node's line of slurm.conf. */
struct node_edit {
	char *features, *active_features; /* or NULL if that is not edited; "" for none */
	bool has_weight;
	uint32_t weight;
};

struct node {
	const struct conf_node *conf;
	struct node_edit edit;
	enum power power;
	struct slumber slumber;
	int64_t idle_since;
	uint8_t conditions; /* as triggers last saw them */
	bool preparing; /* PrologSlurmctld is running for a job on it: see core_survey_prologs */
	bool is_reserved, is_in_maintenance; /* just now */
	struct usage running, completing;
	struct holding held; /* by both, but for the CPUs of suspended jobs */
	struct crowd crowd;  /* on those CPUs */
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
	struct vitals vitals;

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
	uint8_t component;	       /* of its job or step, if that is heterogeneous */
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
	uint32_t depth;	      /* if its job shares CPUs, the most jobs on each as it began; or 0 */
	bool cpus_are_lifted; /* off its nodes, while its job is suspended */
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
	uint8_t unanswered; /* how often its holder has been asked in vain: see InactiveLimit */
	struct list holders;
	struct alarm lapse;
	struct index_entry entry;
};

enum record_kind {
	RECORD_JOB,
	RECORD_STEP,
	RECORD_TALLY,
	RECORD_DOCUMENT,
	RECORD_POLICY,
	RECORD_RESERVATIONS,
	RECORD_TRIGGERS,
};

/* Something's place in the store. */
struct record {
	int64_t key;
	enum record_kind kind;
	bool dirty, stored;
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
	uint32_t wait_status;
	char *why; /* it waits, or has ended */
	int64_t started;
	int64_t paused; /* as in Course */
	bool uses_aes;	/* while it is pending, whether its caller can */
	bool reserves;	/* its CPUs and memory are barred to other exclusive steps */
	uint32_t group; /* the component of its job that it runs in */
	uint32_t component_count;
	struct step **components; /* if it has several: see het/step.h */

	struct claim claim;
	struct lease lease; /* never open in a step that came with its job */
	struct record record;
	struct alarm alarm; /* its time limit */
	struct index_entry entry;
	struct list_item item; /* in job.waiting_steps or job.started_steps */
};

/* A job's place in one of the partitions that would take it. */
struct ticket {
	RB_ENTRY(ticket) links;
	struct job *job;
	struct queue *queue;
	struct rank rank;
	uint16_t line;		/* of its queue */
	uint8_t excess;		/* the Reason, if it is over a limit: then it is never queued */
	bool is_queued;		/* in any line */
	uint32_t license_count; /* that it waits for */
	uint32_t planned; /* its start in seconds on the wall's clock, or one of the following */
};

enum {
	PLAN_NOT_YET,
	PLAN_NONE,
	PLAN_UNDATED /* it holds nodes, behind a job with no time limit */
};

/* A queue's own line, and the sidings for jobs that must not hold it up. */
enum {
	LINE_MAIN,
	LINE_RESERVATIONS, /* for jobs that are in one, or that one is in the way of */
	LINE_FIRST_LICENSE,
};

/* A job's place among those of its user and name: see batch/namesakes.h. */
struct namesake {
	RB_ENTRY(namesake) links;
	uint64_t key; /* or 0 if it has no place */
};

/* The parts of a heterogeneous job: see het/job.h. */
struct components {
	uint32_t count;
	struct job *each[];
};

/* One run of a job, or some tasks of an array that are all pending or were cancelled together. */
struct job {
	uint32_t id, run;
	Yh__Allocate *request; /* with its partitions named */
	Yh__Identity *identity;
	struct document *script, *surroundings; /* of a batch job */
	struct part *part;			/* of an array, or NULL */
	struct components *components;		/* or NULL */
	struct dependency *dependency;		/* that is not yet met, or NULL */
	Yh__Store__Course *course;		/* or NULL */
	struct list dependents;			/* conditions that are about this job */
	struct namesake namesake;

	struct ticket *tickets; /* while it is pending */
	uint32_t ticket_count;
	uint32_t node_era;   /* the core's, when its reason was found */
	char *partition;     /* of several, the one in which it has started; or else NULL */
	struct queue *queue; /* that it runs in, or was last sized for. NULL if that has gone */
	struct need need;
	struct node_filter filter;
	uint32_t time_limit;
	uint32_t priority; /* as it was last worked out, whatever its hold */
	uint32_t node_count, cpu_count,
		gpu_count;     /* while it is pending, the least that it needs */
	uint64_t memory;       /* likewise, in MB */
	struct charge *charge; /* see policy/charge.c; or NULL */

	Yh__JobState state;
	Yh__Store__Reason reason;
	Yh__Store__Hold hold;
	uint32_t guard;	 /* seconds: see job_guard_time. Or 0 */
	char *why;	 /* it waits, if that is more than its turn; or it has ended */
	bool announced;	 /* its caller may be told that it waits */
	bool concluded;	 /* it has ended, and no node that is waited for still has anything of it */
	bool superseded; /* by a later run, which has its id and is the one that users see */
	bool hook_is_due;
	bool misses_node;   /* as a step of it has said */
	bool launched;	    /* its first node has acknowledged its script */
	uint8_t duties;	    /* that its nodes are due: see manage/course.h */
	bool is_pooled;	    /* its identity, terms and batch are in core.commons */
	bool shares_demand; /* its demand is there too, and is then only to be read */
	bool has_licenses;  /* whichever its terms name are counted as used */
	int64_t submitted, eligible, started, ended;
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
	struct alarm alarm; /* what it means depends on the state: see advance.c */
	struct index_entry entry;
	struct list *list; /* one of the core's; NULL while it completes or cannot be queued */
	struct list_item item, all_item;
};

/* The jobs that are ready to start in a partition, and how far the scheduling pass has come. */
struct queue {
	const struct conf_partition *partition;
	uint32_t *nodes; /* the partition's, lightest first */
	uint32_t node_count;
	RB_HEAD(tickets, ticket) tickets;
	struct tickets *sidings; /* the further lines, or NULL */
	struct ticket *head;
	struct ticket *blocker; /* the last that was the head, and could not start */
	bool is_worth_retrying; /* something has been freed since */
	bool is_yielding;	/* its head would fit, but for the liens of other queues */
	bool is_intact;		/* all its nodes are in service, with all their features active */
	bool is_deferred;     /* its head is left to backfill, which knows what those ahead need */
	bool is_contested;    /* backfill's plan takes it in */
	bool has_left_plan;   /* a job has, whose room others may have now */
	int64_t last_planned; /* of its main line */
	struct bitmap *lien;  /* the blocker's: see queue/partition.c. Or NULL */
};

enum job_event {
	JOB_SUBMITTED,
	JOB_STARTED,
	JOB_PREPARED, /* PrologSlurmctld has succeeded */
	JOB_SUSPENDED,
	JOB_RESUMED,
	JOB_STRANDED_BY_DEPENDENCY,
	JOB_REQUEUED,	/* with the new run */
	JOB_CONCLUDED,	/* of a superseded run too */
	JOB_COMPLETING, /* it has ended, and will conclude later */
	JOB_FORGOTTEN,	/* it is about to be freed */
};

/* It may only read the core, and what it hears is not yet on disk. */
typedef void job_observer(void *owner, const struct job *job, enum job_event event);

/* What the store has yet to be told. */
struct journal {
	struct list dirty;
	int64_t *deleted;
	size_t deleted_count, deleted_capacity;
	int64_t next_key;
	bool counters_dirty, nodes_dirty, states_dirty, edits_dirty, census_dirty, urgent;
};

/* See effects/outbox.h. The numbers are sequences. */
struct outbox {
	bool is_open; /* the driver sets this, if it keeps history */
	struct buffer *drafts;
	size_t count, capacity;
	int64_t latest, delivered, deleted;
};

/* What administrators have done at run time, besides each node's own edit. */
struct edits {
	struct partition_edits partitions;
	struct buffer tokens; /* of their latest requests */
};

struct core {
	struct conf *conf; /* with the edits in its partitions */
	struct edits edits;
	uint64_t conf_digest;
	int64_t reconfigured; /* on the wall's clock, or 0 */
	struct instant now;
	struct agenda agenda;

	struct node *nodes; /* as in the configuration */
	uint32_t numbering; /* rises whenever nodes come or go, and so change places */
	struct alarm node_alarm;
	struct alarm health_alarm;
	struct alarm idle_alarm;
	struct alarm power_alarm;
	struct allowance suspensions, resumptions;
	int64_t next_round;	  /* of pings */
	struct rangeset suspects; /* the nodes that are in doubt */

	struct license_list licenses;
	int64_t *licenses_used; /* beside them. It is more than all if some have been withdrawn */

	struct queue *queues; /* as the configuration's partitions */
	struct list jobs;     /* all, oldest first */
	/* Pending jobs, by what the scheduler has to do about them: see queue/. */
	struct list unsettled, unexamined, queued, stranded;
	struct list running, finished;
	uint64_t job_count; /* with each task of an array */
	struct index job_index, step_index, lease_index, array_index, document_index;
	int64_t tokens_kept_until; /* for those who submitted to the previous controller */
	job_observer *observer;	   /* or NULL */
	void *observer_owner;
	uint64_t lease_salt;
	struct commons commons;
	RB_HEAD(namesakes, namesake) namesakes;
	uint32_t next_job;
	struct rangeset skipped_ids; /* below that, and never used: see batch/chosen_id.h */
	bool freed;		     /* a waiting job may fit now */
	bool nodes_changed;	     /* a node has come or gone, so every job's reason may differ */
	uint32_t node_era;	     /* counts the times that the scheduler has heard so */

	bool is_paused;		  /* by CompleteWait */
	struct alarm retry_alarm; /* for when time alone may let a job start */

	struct policy *policy;
	struct priorities *priorities;
	struct reservations *reservations;
	struct triggers *triggers;
	struct rangeset displaced; /* ids of jobs that are suspended for others' sake */

	struct backfill *backfill;
	struct bitmap *contested; /* the nodes that its plan is about, or NULL if it has none */
	bool plan_is_outdated;
	bool is_simulated; /* nobody waits for the core's time, or asks when jobs will start */
	const struct vacancy
		*vacancy; /* only in a copy of the core: all that jobs may be fitted to */

	struct journal journal;
	struct outbox outbox;
	struct list news; /* holders who are due a notice */
	struct list releases_due, releases_awaited;
	bool pings_wanted;
	bool health_check_wanted;
	bool wants_checkpoints; /* the driver is to look for those that will be due, and clear this
				 */
	struct list errands;
	struct rangeset hooks_due;		 /* ids of jobs */
	struct rangeset scripts_due, duties_due; /* likewise */
	bool revived;				 /* a node is back, and may be owed releases */
	uint64_t order_count;
	struct buffer remarks;
	bool logs_decisions;	 /* the driver sets this */
	struct buffer decisions; /* remarks for SlurmSchedLogFile */
};

/* Each is NULL if there is none. */
struct job *core_find_job(const struct core *core, uint32_t id);
struct job *core_find_run(const struct core *core, uint32_t id, uint32_t run);
struct step *core_find_step(const struct core *core, uint32_t job, uint32_t id);
struct share *claim_find(const struct claim *claim, uint32_t node);

/* Over the index entries of a job's runs. */
#define FOR_EACH_RUN(entry, core, id)                                                    \
	for (struct index_entry * (entry) = index_find(&(core)->job_index, id); (entry); \
	     (entry) = index_find_next(entry))

static inline uint64_t step_key(uint32_t job, uint32_t id)
{
	return (uint64_t)job << 32 | id;
}

static inline bool state_has_ended(Yh__JobState state)
{
	return state != YH__JOB_STATE__JOB_PENDING && state != YH__JOB_STATE__JOB_RUNNING &&
	       state != YH__JOB_STATE__JOB_SUSPENDED;
}

/* To one of the core's lists, or with NULL to none. */
static inline void job_move(struct job *job, struct list *list)
{
	if (job->list)
		list_remove(job->list, &job->item);
	job->list = list;
	if (list)
		list_append(list, &job->item);
}

static inline bool core_backfills(const struct core *core)
{
	return core->conf->scheduling.backfills &&
	       !core->conf->scheduling.parameters.is_backfill_paused;
}

/* What is held of a node has changed, or for how long. */
static inline void plan_note_change(struct core *core, uint32_t node)
{
	core->plan_is_outdated |= core->contested && bitmap_test(core->contested, node);
}

static inline void plan_note_claim(struct core *core, const struct claim *claim)
{
	for (uint32_t i = 0; core->contested && i < claim->count && !core->plan_is_outdated; i++)
		plan_note_change(core, claim->shares[i].node);
}

/* A moment on the wall's clock, or NEVER, as a deadline on the steady one. */
static inline int64_t core_steady_time(const struct core *core, int64_t wall)
{
	return wall == NEVER ? NEVER : core->now.steady + (wall - core->now.wall);
}

/* Has the scheduler try again by that moment on the wall's clock. */
static inline void core_retry_by(struct core *core, int64_t moment)
{
	agenda_set_by(&core->agenda, &core->retry_alarm, core_steady_time(core, moment));
}

#define FOR_EACH_QUEUE(each, core)                   \
	for (struct queue * (each) = (core)->queues; \
	     (each) < (core)->queues + (core)->conf->partition_count; (each)++)

/* Never NULL. */
const Yh__Terms *job_terms(const struct job *job);
/* The one in which it has started, or else all that it has named. */
char *job_partition(const struct job *job);
/* 0 while it is held. */
uint32_t job_priority(const struct job *job);
/* Never NULL. */
const Yh__Store__Course *job_course(const struct job *job);
/* For how long it has run by `now` on the wall's clock, leaving out while it was suspended. */
int64_t job_run_time(const struct job *job, int64_t now);
bool job_may_be_requeued(const struct core *core, const struct job *job);

static inline bool job_has_had_step(const struct job *job, uint32_t step)
{
	return step < job->next_step || (step == YH__STEP_NUMBER__BATCH_STEP && job->script);
}

/* Whether its grants wait for its nodes to wake, or after that for PrologSlurmctld. */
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

/* The FAIL flag, which keeps jobs away as DRAIN does. */
static inline bool node_is_failing(const struct node *node)
{
	return node->marks[MARK_FAIL].reason;
}

static inline bool node_is_powered_down(const struct node *node)
{
	return node->power == POWER_SAVE;
}

static inline bool node_is_powering_up(const struct node *node)
{
	return node->power == POWER_UP || node->preparing;
}

/* These two are comma-separated, or NULL. Jobs' constraints are held against the active ones. */
static inline const char *node_available_features(const struct node *node)
{
	const char *features = node->edit.features ?: node->conf->features;

	return features && *features ? features : NULL;
}

static inline const char *node_features(const struct node *node)
{
	const char *features = node->edit.active_features ?: node_available_features(node);

	return features && *features ? features : NULL;
}

static inline uint32_t node_weight(const struct node *node)
{
	return node->edit.has_weight ? node->edit.weight : node->conf->weight;
}

static inline bool node_is_unused(const struct node *node)
{
	return !node->running.users && !node->completing.users;
}

/* One that is to be powered down once its jobs have ended takes no new ones. */
static inline bool node_is_wakeable(const struct node *node)
{
	return node->slumber.is_managed &&
	       (node->power == POWER_UP || (node->power == POWER_SAVE && node_is_unused(node)));
}

/* Whether it is in service and not silent. One that is not yet known may be about to answer. */
static inline bool node_is_expected(const struct node *node)
{
	return !node_down_reason(node) && !node_is_drained(node) && !node_is_failing(node) &&
	       (node->power == POWER_ON ? !node->silent : node_is_wakeable(node));
}

/* Adds those of a stored expression that the configuration still has; or fails with -EBADMSG. */
int core_find_nodes(const struct core *core, const char *expression, struct rangeset *nodes);

/* The end of the run of nodes from `first` on that are `alike`, and those nodes' names. */
uint32_t core_group_nodes(const struct core *core, uint32_t first,
			  bool (*alike)(const struct node *a, const struct node *b), char **names);
bool node_has_same_traits(const struct node *a, const struct node *b);

/* 1 for a job that is not heterogeneous. */
static inline uint32_t job_component_count(const struct job *job)
{
	return job->components ? job->components->count : 1;
}

/* The component of that number, or for what has none the whole. */
static inline const struct job *job_component(const struct job *job, uint32_t number)
{
	return job->components ? job->components->each[number] : job;
}

static inline const struct step *step_component(const struct step *step, uint32_t number)
{
	return step->components ? step->components[number] : step;
}

/* Where a job that has shares runs its script: the first node of its first component. */
const struct share *job_first_share(const struct job *job);

/* What its job, or its job's component, has asked for. */
static inline const Yh__Demand *step_job_demand(const struct step *step)
{
	return job_component(step->job, step->group)->request->demand;
}

/* Given or inherited from its job; or 0. */
uint32_t step_cpus_per_task(const struct step *step);

/* Appends each share's tasks and CPUs. */
void claim_to_runs(const struct claim *claim, struct runs *tasks, struct runs *cpus);
/* Appends each share's component, unless its job or step has none. */
void claim_list_components(const struct claim *claim, struct runs *components);

/*
 * Whether an ended job is waited for on that share's node. One that is lost or stuck is still owed
 * the release, but the job is not kept COMPLETING for it.
 */
bool share_is_completing(const struct core *core, const struct share *share);

/* As the commands show it: "Resources". */
const char *reason_name(Yh__Store__Reason reason);
