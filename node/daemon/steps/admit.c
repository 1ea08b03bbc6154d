/* The checks of a step's credential, each by name. */
#include "node/daemon/steps/admit.h"

#include <string.h>

#include "base/clock.h"
#include "base/set/hostlist.h"
#include "base/set/runs.h"
#include "wire/message.h"

struct trial {
	const struct gate *gate;
	const Yh__Credential *credential;
	const Yh__Opening *opening;
	const struct key *step_key;
	int64_t now;
};

typedef int check(const struct trial *trial, struct error *error);

static int is_for_starting(const struct trial *trial, struct error *error)
{
	if (trial->credential->purpose != YH__CREDENTIAL__PURPOSE__LAUNCH &&
	    trial->credential->purpose != YH__CREDENTIAL__PURPOSE__BROADCAST)
		return FAIL(error, EKEYREJECTED, "the credential is not for starting tasks");
	return 0;
}

static int is_for_this_node(const struct trial *trial, struct error *error)
{
	const Yh__Credential *credential = trial->credential;
	AUTO(hostlist) nodes = NULL;
	struct runs view;

	if (hostlist_parse(credential->nodes, &nodes, NULL) < 0 ||
	    hostlist_find(nodes, trial->gate->node) < 0)
		return FAIL(error, EKEYREJECTED, "the credential is for other nodes");
	if (runs_view(&view, credential->tasks_per_node, credential->n_tasks_per_node,
		      hostlist_count(nodes)) < 0 ||
	    runs_view(&view, credential->cpus_per_node, credential->n_cpus_per_node,
		      hostlist_count(nodes)) < 0)
		return FAIL(error, EBADMSG, "the credential is malformed");
	return 0;
}

static int comes_with_the_key(const struct trial *trial, struct error *error)
{
	return opening_check(trial->opening, trial->step_key, error);
}

static int is_from_this_epoch(const struct trial *trial, struct error *error)
{
	if (trial->credential->epoch < trial->gate->epoch)
		return FAIL(error, EKEYREJECTED,
			    "the credential is from a controller that was replaced");
	return 0;
}

static int is_current(const struct trial *trial, struct error *error)
{
	const Yh__Credential *credential = trial->credential;

	if (trial->now > credential->expires)
		return FAIL(error, EKEYEXPIRED,
			    "the credential has expired (do the node's and the controller's clocks "
			    "agree?)");
	/* A revocation is remembered for two lifetimes, which this check makes enough. */
	if (credential->issued - trial->now > credential->expires - credential->issued)
		return FAIL(error, EKEYREJECTED,
			    "the credential is from the future: the node's clock is behind the "
			    "controller's");
	return 0;
}

/* A step's credential must serve for adoptions after it has expired. yhattach's need not. */
static int may_join(const struct trial *trial, struct error *error)
{
	if (trial->credential->purpose == YH__CREDENTIAL__PURPOSE__ATTACH)
		return is_current(trial, error);
	return is_for_starting(trial, error);
}

static int is_from_this_boot(const struct trial *trial, struct error *error)
{
	if ((trial->credential->job_started ?: trial->credential->issued) < trial->gate->booted)
		return FAIL(error, EKEYEXPIRED, "the node has rebooted since the step was created");
	return 0;
}

static int is_unused(const struct trial *trial, struct error *error)
{
	const Yh__LedgerEntry *entry =
		ledger_find(trial->gate->ledger, gate_issuer(trial->gate), trial->credential->id);

	/* Whether a script has run is for batch/scripts.h to say, which remembers for longer. */
	if (entry && entry->has_slot && entry->step == YH__STEP_NUMBER__BATCH_STEP)
		return 0;
	if (entry && entry->has_slot &&
	    trial->credential->purpose == YH__CREDENTIAL__PURPOSE__BROADCAST)
		return FAIL(error, EALREADY, "its supervisor has gone");
	if (entry && entry->has_slot)
		return FAIL(error, EALREADY, "the step has already run there");
	if (entry)
		return FAIL(error, EKEYREVOKED,
			    "the credential is revoked: its job or step has ended");
	return 0;
}

static check *const caller_checks[] = {may_join, is_for_this_node, comes_with_the_key, NULL};
static check *const start_checks[] = {is_for_starting,	 is_from_this_epoch, is_current,
				      is_from_this_boot, is_unused,	     NULL};

static int run_checks(check *const *checks, const struct trial *trial, struct error *error)
{
	int result = 0;

	for (; *checks && result == 0; checks++)
		result = (*checks)(trial, error);
	return result;
}

uint64_t gate_issuer(const struct gate *gate)
{
	uint64_t issuer;

	memcpy(&issuer, gate->keys.public, sizeof(issuer));
	return issuer;
}

int admit_caller(const struct gate *gate, const Yh__Opening *opening, int64_t now,
		 Yh__Credential **credential, struct key *step_key, struct error *error)
{
	AUTO_MESSAGE Yh__Credential *opened = NULL;
	int result = credential_open(&gate->keys, opening->credential, &opened, step_key, error);

	if (result < 0)
		return result;
	struct trial trial = {gate, opened, opening, step_key, now};

	result = run_checks(caller_checks, &trial, error);
	if (result == 0)
		*credential = TAKE(opened);
	return result;
}

int admit_start(const struct gate *gate, const Yh__Credential *credential, int64_t now,
		struct error *error)
{
	return run_checks(start_checks,
			  &(struct trial){.gate = gate, .credential = credential, .now = now},
			  error);
}
