/* Signalling and ending the node's steps, and telling whether they have gone. */
#include <string.h>

#include "base/log.h"
#include "node/daemon/state.h"

static bool is_covered(const struct slot *slot, const Yh__LedgerEntry *scope)
{
	return slot->step.has_step && ledger_scope_covers(scope, &slot->step);
}

void steps_revoke(struct node *node, const Yh__LedgerEntry *scope)
{
	const struct node_settings *settings = &node->settings;
	Yh__LedgerEntry revocation = *scope;
	int64_t now = clock_wall();
	struct error error;

	if (!scope->has_step)
		enclosure_end_job(node, scope);
	revocation.expires = now + 2 * settings->credential_lifetime;
	if (ledger_add(node->ledger, &revocation, now, &error) < 0)
		log_error("%s", error.text);
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		/* Past KillWait, it has a while yet to deliver the last output. */
		if (is_covered(slot, scope))
			slot_end(slot, settings->kill_wait + settings->message_timeout);
	}
}

void steps_signal(struct node *node, const Yh__LedgerEntry *scope, Yh__SignalOrder *signal)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (!is_covered(slot, scope) || slot->channel < 0)
			continue;
		int result = slot_signal(slot, signal);

		if (result < 0 && result != -EPIPE)
			log_error("cannot pass a signal to step %u.%u: %s", slot->step.job,
				  slot->step.step, strerror(-result));
	}
}

bool steps_are_clear(const struct node *node, const Yh__LedgerEntry *scope)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (is_covered(slot, scope) && !slot->clear)
			return false;
	}
	return !node->has_strays;
}

void steps_kill(struct node *node, bool all)
{
	if (all)
		enclosure_survey(node, true, NULL);
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (all || slot == node->spare)
			slot_kill(slot);
	}
	node->spare = NULL;
}

bool steps_are_ending(const struct node *node)
{
	LIST_FOR_EACH(struct slot, slot, &node->slots, item) {
		if (slot->ending)
			return true;
	}
	return node->has_strays;
}
