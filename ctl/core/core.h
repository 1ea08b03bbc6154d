/*
 * The controller's state machine. Events go in and effects come out; it does no I/O and reads no
 * clock. Its driver sets the time, passes on events, calls core_advance, and takes the effects.
 * No notice or order may take place before the changes that were due with it are on disk.
 */
#pragma once

#include "ctl/core/model.h"
#include "wire/proto/order.pb-c.h"

/* `conf` is borrowed for the core's life, or until another replaces it. It edits partitions. */
struct core *core_create(struct conf *conf, struct instant now);
/* Drop the holders first. */
void core_destroy(struct core *core);

/* Before any other event: each stored record in order of key, either taken up or discarded. */
int core_restore(struct core *core, int64_t key, struct bytes record, struct error *error);
int core_discard(struct core *core, int64_t key, struct bytes record, struct error *error);
void core_finish_restoring(struct core *core);
void core_observe(struct core *core, job_observer *observer, void *owner);

/*
 * Takes a configuration, or refuses it and changes nothing. `ended` gets the
 * ids of the pending jobs that it does not allow.
 */
int core_reconfigure(struct core *core, struct conf *conf, struct rangeset *ended,
		     struct error *error);

/* Time */

void core_set_time(struct core *core, struct instant now);
/* Does a bounded slice of what is due: deadlines, and the scheduling pass. */
void core_advance(struct core *core);
/* When to advance next, on the steady clock: at once if work is left, or perhaps NEVER. */
int64_t core_next_deadline(const struct core *core);

/* Jobs and steps. The driver has checked that the caller may ask this. */

/* An Allocate or CreateStep in progress. Its driver embeds it, zeroed; its fields are private. */
struct holder {
	struct lease *lease;
	struct list_item item, news_item;
	bool has_news;
	Yh__JobState end_state;
	char *end_why;
	uint32_t submitted; /* the id of its batch job */
};

/* Who asks, and for which request. */
struct applicant {
	uint32_t uid;
	const uint8_t *token;
	struct holder *holder; /* gets the notices, unless the request is refused */
};

struct user {
	const Yh__Identity *identity;
	char *const *group_names; /* for AllowGroups */
	size_t group_name_count;
	bool is_sent_by_root; /* with --uid, and so has root's access to partitions */
};

/* Whether a request was made before. If so, its holder will be told how things stand. */
bool core_reattach(struct core *core, const struct applicant *applicant,
		   const Yh__Request *request);
int core_allocate(struct core *core, const struct applicant *applicant, const struct user *user,
		  const Yh__Allocate *request, struct error *error);
/* Queues a batch job that has concluded, under its old id, as the run `saved->run`, to go on from
 * its image. */
int core_revive(struct core *core, const struct applicant *applicant, const struct user *user,
		uint32_t id, const Yh__Store__SavedJob *saved, struct error *error);
int core_create_step(struct core *core, const struct applicant *applicant,
		     const Yh__CreateStep *request, struct error *error);
/* Its connection has closed, or it has had its last notice. */
void core_drop_holder(struct core *core, struct holder *holder);

struct person {
	uint32_t uid;
	const char *name;
};

int core_finish(struct core *core, const Yh__Finish *request, struct person by,
		struct error *error);
int core_cancel(struct core *core, const Yh__Cancel *request, struct person by,
		struct error *error);
/* The holder of that job's lease has shown that it is alive. */
void core_hear_holder(struct core *core, uint32_t id);

/* Nodes */

int core_register(struct core *core, const Yh__Register *request, struct error *error);
/* Whether a node may go on running a step. */
bool core_knows_step(const struct core *core, const Yh__StepId *id);
/* munge refused someone who claimed to be that node. */
void core_suspect_node(struct core *core, const char *name, const char *cause);
/* Timed pings have shown it to lag behind the others. */
void core_note_slow_node(struct core *core, uint32_t index);
/* Brings each node's `preparing` up to date, before nodes are shown. */
void core_survey_prologs(struct core *core);
/* Sets a node DOWN for as long as the configuration holds. */
void core_bar_node(struct core *core, uint32_t index, const char *reason);

/* Effects */

enum urgency {
	CHANGES_NONE,
	CHANGES_LAZY, /* nothing depends on them but later changes */
	CHANGES_URGENT,
};

/* Borrows `record`, which is NULL for one that is to be deleted. */
typedef void record_sink(void *owner, int64_t key, const Yh__Store__Record *record);

enum urgency core_changes(const struct core *core);
/* Makes any changes urgent, and returns whether there are some. */
bool core_hasten(struct core *core);
void core_take_changes(struct core *core, record_sink *sink, void *owner);

enum notice_kind { NOTICE_QUEUED, NOTICE_GRANTED, NOTICE_ENDED, NOTICE_SUBMITTED };

/* How things stand for a holder. It is valid until the next event. */
struct notice {
	struct holder *holder;
	enum notice_kind kind;
	bool is_last;
	const struct job *job;	 /* unless it has ended */
	const struct step *step; /* if it asked for one */
	Yh__JobState state;
	const char *why;
	uint32_t submitted; /* the id of a batch job */
};

bool core_next_notice(struct core *core, struct notice *notice);

enum order_kind {
	ORDER_PING,
	ORDER_RELEASE,
	ORDER_SIGNAL,
	ORDER_SAMPLE,
	ORDER_RELOAD,
	ORDER_TIMED_PING,
	ORDER_HEALTH_CHECK,
	ORDER_SHUTDOWN,
	ORDER_IMAGE,
	ORDER_FILE_SYSTEM,
	ORDER_ERRAND, /* for no node */
	ORDER_PROLOG, /* these two are for no node: the driver runs its own program for the job */
	ORDER_EPILOG,
	ORDER_LAUNCH, /* of a script: see batch/launch.h */
};

#define NODE_GONE UINT32_MAX

/* The driver reports on each of its nodes, and then destroys it. */
struct order {
	uint64_t number;
	enum order_kind kind;
	uint32_t width; /* of its tree, or 0 for TreeWidth */
	bool has_step;
	uint32_t job, run, step;
	bool by_node, with_pids; /* of a sample */
	uint32_t signal;
	bool with_script, is_warning;
	uint32_t switches; /* these two are as in SignalOrder */
	char *message;
	struct errand *errand;
	Yh__ImageOrder *image;
	Yh__FileSystemTask *file_system;
	uint8_t token[RPC_TOKEN_SIZE]; /* of the request for the signal */
	char *names;
	uint32_t *nodes; /* in the same order */
	uint32_t count;
	uint32_t numbering; /* the core's, by which `nodes` are right */
};

struct order *core_next_order(struct core *core);
/* A signal changes nothing that is stored, so it may leave at once. NULL if no task is running. */
int core_order_signal(struct core *core, const Yh__SignalTasks *request, const uint8_t *token,
		      struct order **order, struct error *error);
/* Likewise a line for the stderr of a batch job's script. */
struct order *core_order_message(struct core *core, const struct job *job, const char *text,
				 const uint8_t *token);
/* Likewise a sample. NULL if no node holds anything of what is asked about. */
int core_order_sample(struct core *core, const Yh__Stat *request, struct order **order,
		      struct error *error);
/* These may leave at once too. A reload is for all that are not silent. NULL if it is for none. */
struct order *core_order_reload(struct core *core);
struct order *core_order_timed_ping(struct core *core, const struct bitmap *nodes, uint32_t width);
struct order *core_order_shutdown(struct core *core);
struct order *core_order_file_system(struct core *core, const struct bitmap *nodes,
				     const Yh__FileSystemTask *task);
/*
 * An order may outlast a reconfiguration. The first brings its nodes' indexes up to date before it
 * is reported on; nothing may be said of one that is NODE_GONE. The second, before it leaves, also
 * takes those out.
 */
void core_renumber_order(const struct core *core, struct order *order);
void core_trim_order(const struct core *core, struct order *order);
void core_order_obeyed(struct core *core, const struct order *order, uint32_t place);
/* Before it has obeyed a job's release, a node says that the kernel has killed there for memory. */
void core_order_ran_out(struct core *core, const struct order *order);
void core_order_lost(struct core *core, const struct order *order, uint32_t place);
/* In a release, before it is obeyed: the job's prolog or epilog has failed, or is running. */
void core_order_failed(struct core *core, const struct order *order, uint32_t place,
		       const char *reason, bool of_prolog);
void core_order_in_hook(struct core *core, const struct order *order, uint32_t place);
/* The node kept its parent waiting for long. */
void core_order_late(struct core *core, const struct order *order, uint32_t place);
/* For ORDER_PROLOG and ORDER_EPILOG. `failure` is NULL if the program has succeeded. */
void core_hook_over(struct core *core, const struct order *order, const char *failure);
void order_destroy(struct order *order);

/* Hands over the lines for the log. */
void core_take_remarks(struct core *core, void (*sink)(const char *line));
/* Likewise for the scheduler's own log, while core.logs_decisions is set. */
void core_take_decisions(struct core *core, void (*sink)(void *owner, const char *line),
			 void *owner);
