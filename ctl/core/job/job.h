/* A job's life: admitted, queued, started, ended, released by its nodes, and purged. */
#pragma once

#include "ctl/core/core.h"
#include "ctl/sched/fit/selection.h"
#include "ctl/sched/fit/stock.h"
#include "ctl/sched/plan/plan.h"

/* job.c */

/* Copies its arguments. The job is pending, and nothing knows of it yet. */
struct job *job_create(const Yh__Allocate *request, const Yh__Identity *identity);
void job_destroy(struct job *job);
DEFINE_AUTO(job)
/* Takes a request that message_free can free, for a job that has been enrolled. */
void job_replace_request(struct core *core, struct job *job, Yh__Allocate *request);
bool job_names_several_partitions(const struct job *job);
/* The demand of a job that has been enrolled may be changed only between these two. */
void job_own_demand(struct job *job);
void job_share_demand(struct core *core, struct job *job);
/* Copies them. They may borrow from the old. */
void job_set_terms(struct core *core, struct job *job, const Yh__Terms *terms);
void job_drop_components(struct job *job);
/* A pending batch job like this one, with a key but with no id, tasks or dependency. */
struct job *job_copy(struct core *core, const struct job *original);
uint32_t job_take_id(struct core *core);
/* Hands it to the core, once it has its id and its tasks. */
void job_enrol(struct core *core, struct job *job);
/* Lets go of what it shares with other jobs. */
void job_part_with_kin(struct core *core, struct job *job);
/* Tells the core's observer, and whoever has asked for mail. */
void job_report(struct core *core, const struct job *job, enum job_event event);
/* In place of any other; or none, if that program is not configured. The caller saves the job. */
void job_owe_hook(struct core *core, struct job *job, Yh__Store__Hook hook);
/* Forgets it, in the store too. */
void job_purge(struct core *core, struct job *job);
/* Finds the job that a caller names, or says that there is none. */
int job_lookup(const struct core *core, uint32_t id, struct job **job, struct error *error);

/* request.c */

int job_check_request(const Yh__Allocate *request, struct error *error);

/* size.c */

void job_estimate(struct job *job, uint32_t nodes);
/* By the shares that are in use. */
void job_measure(struct job *job, const struct claim *claim);
/* By what a selection would give it. */
void job_measure_selection(const struct core *core, struct job *job,
			   const struct selection *selection);
/* For claim_fill. */
struct stock job_stock_now(const struct core *core, const struct claim *claim, uint32_t node);

/* access.c */

/*
 * Those of a list, or with NULL the default, that are open to a user, and to the account, QOS and
 * host of a request. One that takes no jobs gives way to its Alternate. It fails if none is left.
 * `settled`, unless it is NULL, gets the terms with their defaults, for message_free.
 */
int job_choose_partitions(const struct core *core, const struct user *user,
			  const Yh__Allocate *request, const char *asked, char **open,
			  Yh__Terms **settled, struct error *error);
/* Holds an account and a QOS against a partition's lists. `terms` may be NULL. */
int job_check_terms(const struct conf_partition *partition, const Yh__Terms *terms,
		    struct error *error);

/* allocate.c */

/* Whether one of its partitions allows it, as `count` more jobs. It has been admitted. */
int job_check_limits(const struct core *core, struct job *job, uint32_t count, struct error *error);
/* Refuses an admitted job that could not end in time. */
int job_check_deadline(const struct core *core, const struct job *job, struct error *error);
/* Makes and admits a job, of which the core knows nothing yet. */
int job_prepare(const struct core *core, const struct user *user, const Yh__Allocate *request,
		struct job **prepared, struct error *error);

/* fit.c */

/* Which resources to try a job against. */
enum outlook {
	OUTLOOK_NOW,	  /* those that are free */
	OUTLOOK_PLANNED,  /* those of core.vacancy, which also narrows the former */
	OUTLOOK_IN_TURN,  /* all of every node that is neither DOWN nor silent */
	OUTLOOK_IN_THEORY /* all that are configured */
};

bool job_takes_whole_nodes(const struct core *core, const struct job *job);
/* The most jobs that it may be among on a CPU; or 0 if it does not share. */
uint32_t job_sharing(const struct job *job);
/* How it finds the node with that index. */
struct stock job_stock(const struct core *core, const struct job *job, uint32_t index,
		       enum outlook outlook);
/* Whether it fits. Either way the caller releases `selection`, which starts out zeroed. */
bool job_fit(const struct core *core, const struct job *job, enum outlook outlook,
	     struct selection *selection);
/* The same without some nodes, which may be NULL. */
bool job_fit_without(const struct core *core, const struct job *job, enum outlook outlook,
		     const struct bitmap *nodes, struct selection *selection);
/* What it could have of a node if that much were free, whatever its lists of nodes say. */
struct offer job_offer_portion(const struct core *core, const struct job *job, uint32_t index,
			       const struct portion *free);
/* What a selection would take of each of its nodes. Both arrays are by node. */
void job_measure_portions(const struct core *core, const struct job *job,
			  const struct selection *selection, const struct portion *free,
			  struct portion *wanted);
/* The nodes that it could have a use for, whatever their state. The caller destroys the set. */
struct bitmap *job_suitable_nodes(const struct core *core, const struct job *job);

/* traits.c */

/* Refuses a constraint that is malformed, or in a new job names a feature that no node has. */
int job_check_features(const struct core *core, const struct job *job, struct error *error);
/* For a job that does not fit: sets `error`, and returns true, if it would but for its traits. */
bool job_explain_traits(const struct core *core, const struct job *job, enum outlook outlook,
			struct error *error);

/* admit.c */

/* Gives a job a ticket for each of its partitions that could ever run it, or refuses it. */
int job_admit(const struct core *core, struct job *job, struct error *error);
/* Sizes an admitted job for one of its tickets' partitions. */
void job_adapt(const struct core *core, struct job *job, struct queue *queue);
/* Which limit of the partition that it is adapted to it is over. The caller frees the text. */
char *job_explain_excess(const struct job *job);
/* As it starts: keeps the partition that it is adapted to, and that one's defaults. */
void job_commit_to_partition(struct job *job);
/* Queues a pending job under a configuration that may have changed, or ends it with the reason. */
void job_readmit(struct core *core, struct job *job);

/* start.c */

/* A heterogeneous job has its claim already, and no selection. */
void job_start(struct core *core, struct job *job, struct selection *selection);
/* Counts the claim of a job that has started against its nodes, and sets its time limit. */
void job_occupy(struct core *core, struct job *job);

/* end.c */

void job_end(struct core *core, struct job *job, Yh__JobState state, Yh__Store__Reason reason,
	     const char *why);
/* For a job that has ended: asks its nodes to release it. */
void job_vacate(struct core *core, struct job *job);
/* For a job that is completing: concludes it, unless it still waits for a node that is alive. */
void job_check_completion(struct core *core, struct job *job);
/* For a job among core.finished: sets when it is forgotten. */
void job_plan_purge(struct core *core, struct job *job);
/* A node has confirmed that nothing of the job is left on it. */
void job_leave_node(struct core *core, struct job *job, struct share *share);

/* hooks.c */

/* The next ORDER_PROLOG or ORDER_EPILOG that is due, or NULL. */
struct order *job_next_hook(struct core *core);
/* For the nodes' prolog and epilog. It borrows from the job. */
Yh__JobLabel job_label(const struct job *job);
/* A node says, as it releases the job, that its prolog had failed. */
void job_blame_node(struct core *core, struct job *job, const struct node *node,
		    const char *reason);
/* The same for one that has failed for a step's loss of a node, once that is silent to us too. */
void job_blame_silence(struct core *core, struct job *job);

/* explain.c */

/* For a job that fits in theory but not in turn: which nodes it lacks. The caller frees it. */
char *job_explain_unavailable(const struct core *core, const struct job *job);
/* Sets `error` for a job that does not fit even in theory. */
int job_explain_impossible(const struct core *core, const struct job *job, struct error *error);
