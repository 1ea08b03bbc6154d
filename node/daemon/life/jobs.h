/*
 * The site's Prolog and Epilog, each run once for a job on this node. Where neither is configured,
 * nothing is kept about a job.
 */
#pragma once

#include "node/daemon/state.h"
#include "wire/proto/order.pb-c.h"

/* Takes up the prologs that an earlier yhd began. Call it once the slots are recovered. */
int jobs_recover(struct node *node, struct error *error);
/* Leaves the programs running. */
void jobs_release(struct node *node);
void jobs_kill_hooks(struct node *node);
bool jobs_have_hook(const struct node *node, pid_t pid);

/* For a step that is about to start: begins its job's prolog if it is due. Fails if that has. */
int jobs_admit(struct node *node, const Yh__Credential *credential, struct error *error);
/* Whether a step's supervisor has to wait for leave. It is then sent that unasked. */
bool jobs_in_prolog(const struct node *node, const Yh__LedgerEntry *step);
/* For a registration: a job whose prolog has failed, if there is one. It borrows the text. */
bool jobs_find_fault(const struct node *node, Yh__Register__Fault *fault);

/*
 * For a released job that has no process left: runs its epilog, and says whether that is over. Ask
 * again whenever node.steps_changed is called. `finding` gets what the controller is to hear, if
 * anything, and is valid until jobs_forget.
 */
bool jobs_wind_up(struct node *node, const Yh__LedgerEntry *scope,
		  const Yh__Order__Release *release, Yh__Finding *finding);
/* For a job that has no process left: forgets it, unless it needs a release for its hooks' sake. */
bool jobs_end_without_hook(struct node *node, const Yh__LedgerEntry *scope);
/* Once it is over. */
void jobs_forget(struct node *node, const Yh__LedgerEntry *scope);
