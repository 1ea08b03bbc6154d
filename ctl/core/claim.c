/* Building a claim from a selection, and taking it through its release. */
#include "ctl/core/claim.h"

#include "base/set/hostlist.h"
#include "ctl/core/node/power.h"
#include "ctl/core/trigger/trigger.h"

struct holding *claim_add_holding(struct claim *claim)
{
	RESERVE(claim->holdings, claim->holding_capacity, claim->holding_count + 1);
	return claim->holdings[claim->holding_count++] = NEW(struct holding);
}

static bool get_the_same(const struct offer *a, const struct offer *b)
{
	return a->tasks == b->tasks && a->cpus == b->cpus && a->gpus == b->gpus;
}

void claim_fill(const struct core *core, struct claim *claim, struct selection *selection,
		stock_finder *find_stock)
{
	struct stock before = {0};

	selection_lay_out(selection);
	claim->depth = selection->depth;
	claim->count = claim->unreleased = selection->chosen;
	claim->shares = xcalloc(claim->count, sizeof(*claim->shares));
	for (uint32_t i = 0; i < claim->count; i++) {
		const struct offer *offer = &selection->offers[i];
		struct stock stock = find_stock(core, claim, offer->node);
		struct share *share = &claim->shares[i];

		/* Most nodes of a large job are like the one before, and cost no second choice. */
		if (i && get_the_same(offer, offer - 1) && stock_equals(&stock, &before)) {
			*share = share[-1];
		} else {
			struct holding *holding = claim_add_holding(claim);

			share->memory = stock_take(&selection->need, &stock, offer, holding);
			share->tasks = offer->tasks;
			share->cpus = rangeset_size(&holding->cpus);
			share->holding = holding;
		}
		share->node = offer->node;
		before = stock;
	}
}

char *claim_format(const struct core *core, const struct claim *claim)
{
	AUTO(hostlist) names = hostlist_create();

	for (uint32_t i = 0; i < claim->count; i++)
		hostlist_append(names, core->conf->nodes[claim->shares[i].node].name);
	return hostlist_format(names);
}

struct portion share_portion(const struct core *core, const struct claim *claim,
			     const struct share *share)
{
	if (share->state != SHARE_IN_USE)
		return (struct portion){0};
	struct portion portion =
		portion_of_holding(&core->conf->nodes[share->node], share->holding,
				   core->conf->consumable_memory ? share->memory : 0);

	if (claim->cpus_are_lifted)
		portion.of[PORTION_CPUS] = 0;
	return portion;
}

static void recount_cpus(struct node *node, const struct claim *claim, const struct share *share,
			 bool joins)
{
	(joins ? crowd_join : crowd_leave)(&node->crowd, &share->holding->cpus, claim->depth > 0);
	rangeset_subtract(&node->held.cpus, &share->holding->cpus);
	rangeset_add_set(&node->held.cpus, crowd_closed(&node->crowd, 1));
}

void claim_occupy(struct core *core, const struct claim *claim, const struct share *share)
{
	struct node *node = &core->nodes[share->node];

	usage_add(&node->running, share);
	holding_add(&node->held, share->holding);
	crowd_join(&node->crowd, &share->holding->cpus, claim->depth > 0);
}

void claim_leave(struct core *core, const struct claim *claim, const struct share *share)
{
	struct node *node = &core->nodes[share->node];

	usage_subtract(&node->completing, share);
	holding_subtract(&node->held, share->holding);
	recount_cpus(node, claim, share, false);
	if (!node_is_unused(node))
		return;
	node->idle_since = core->now.steady;
	power_note_idle(core, node);
	triggers_note_idle(core, node);
}

static void set_lifted(struct core *core, struct claim *claim, bool lifted)
{
	if (claim->cpus_are_lifted == lifted)
		return;
	claim->cpus_are_lifted = lifted;
	core->freed |= lifted;
	for (const struct share *share = claim->shares; share < claim->shares + claim->count;
	     share++) {
		struct node *node = &core->nodes[share->node];

		if (share->state != SHARE_IN_USE)
			continue;
		node->running.cpus += lifted ? -share->cpus : share->cpus;
		recount_cpus(node, claim, share, !lifted);
	}
}

void claim_lift_cpus(struct core *core, struct claim *claim)
{
	set_lifted(core, claim, true);
}

void claim_restore_cpus(struct core *core, struct claim *claim)
{
	set_lifted(core, claim, false);
}

void claim_end(struct core *core, struct claim *claim)
{
	for (uint32_t i = 0; i < claim->count; i++)
		if (claim->shares[i].state == SHARE_IN_USE)
			claim->shares[i].state = SHARE_OWED;
	claim_move(claim, &core->releases_due);
}

void claim_move(struct claim *claim, struct list *list)
{
	if (claim->list)
		list_remove(claim->list, &claim->item);
	claim->list = list;
	if (list)
		list_append(list, &claim->item);
}

void claim_drop_shares(struct claim *claim)
{
	claim_move(claim, NULL);
	for (uint32_t i = 0; claim->loans && i < claim->count; i++) {
		holding_release(&claim->loans[i].reserved);
		holding_release(&claim->loans[i].busy);
	}
	for (size_t i = 0; i < claim->holding_count; i++) {
		holding_release(claim->holdings[i]);
		free(claim->holdings[i]);
	}
	free(TAKE(claim->loans));
	free(TAKE(claim->holdings));
	free(TAKE(claim->shares));
	claim->holding_count = claim->holding_capacity = 0;
	claim->count = claim->unreleased = 0;
}
