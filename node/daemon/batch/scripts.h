/*
 * The batch scripts that this node has taken, each kept until the controller has its end on disk.
 * The controller may launch one again after any time away, and by this it is never started twice.
 * Like the ledger the list is never synced: a job that began before the last boot is refused.
 */
#pragma once

#include "node/daemon/state.h"

struct script {
	struct list_item item;
	struct node *node;
	Yh__LedgerEntry step;
	Yh__ScriptEnd *end;  /* NULL while it runs */
	bool is_inherited;   /* from an earlier yhd */
	int64_t reported_at; /* by the loop's clock, while a report is under way; or else 0 */
};

static inline bool step_is_script(const Yh__LedgerEntry *step)
{
	return step->has_step && step->step == YH__STEP_NUMBER__BATCH_STEP;
}

/* Takes up those of an earlier yhd. Call it once the slots are recovered. */
int scripts_recover(struct node *node, struct error *error);
void scripts_release(struct node *node);

/* That of a job, or NULL. */
struct script *scripts_find(const struct node *node, const Yh__LedgerEntry *job);
/* Even if this fails, the script is known until a restart. */
int scripts_add(struct node *node, const Yh__LedgerEntry *step, struct error *error);
/* The file for its text, in full, for the caller to free. */
char *scripts_path(const struct node *node, const Yh__LedgerEntry *step);
/* It will not run, or has been lost. */
void scripts_fail(struct node *node, const Yh__LedgerEntry *step, Yh__ScriptEnd__Kind kind,
		  const char *why);
/* A slot has changed. */
void scripts_review(struct node *node, const struct slot *slot);
/* For the stderr of a job's script, unless that is ending already. */
void scripts_bid_farewell(struct node *node, const Yh__LedgerEntry *job, char *farewell);
/* Forgets one whose job is revoked, and whose end the controller has; or one that never began. */
void scripts_settle(struct node *node, struct script *script);
