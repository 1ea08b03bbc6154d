/* Building a claim from a selection, and taking it through its release. */
#include "ctl/core/claim.h"

#include "base/set/hostlist.h"

void claim_fill(struct claim *claim, const struct selection *selection, bool all_cpus)
{
	claim->count = claim->unreleased = selection->chosen;
	claim->shares = xcalloc(claim->count, sizeof(*claim->shares));
	for (uint32_t i = 0; i < claim->count; i++) {
		const struct offer *offer = &selection->offers[i];

		claim->shares[i] = (struct share){
			.node = offer->node,
			.tasks = offer->tasks,
			.cpus = all_cpus ? offer->cpus : layout_cpus(&selection->need, offer),
		};
	}
}

char *claim_format(const struct core *core, const struct claim *claim)
{
	AUTO(hostlist) names = hostlist_create();

	for (uint32_t i = 0; i < claim->count; i++)
		hostlist_append(names, core->conf->nodes[claim->shares[i].node].name);
	return hostlist_format(names);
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
	free(TAKE(claim->shares));
	claim->count = claim->unreleased = 0;
}
