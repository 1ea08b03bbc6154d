/* Builds the tree of shares from the registry, and from what its patrons have spent. */
#include "ctl/core/priority/shares.h"

#include <string.h>

#include "ctl/acct/registry/lineage.h"
#include "ctl/core/policy/policy.h"

void shares_destroy(struct shares *shares)
{
	if (!shares)
		return;
	entities_release(&shares->associations);
	free(shares->holders);
	free(shares);
}

static int compare(const void *key, const void *item)
{
	return entity_compare(key, *(const Yh__Entity *const *)item);
}

static struct shareholder *find(const struct shares *shares, const Yh__Entity *association)
{
	const struct entities *all = &shares->associations;
	const Yh__Entity **found =
		association && all->count
			? bsearch(association, all->items, all->count, sizeof(void *), compare)
			: NULL;

	return found ? &shares->holders[found - all->items] : NULL;
}

double shares_factor(const struct shares *shares, const Yh__Entity *association)
{
	const struct shareholder *holder = shares ? find(shares, association) : NULL;

	return holder ? holder->factor : 0;
}

static void enrol(const struct core *core, struct shares *shares, size_t index)
{
	const Yh__Entity *association = shares->associations.items[index];
	const char *text = entity_text(association, "Fairshare") ?: "1";
	const struct patron *patron = patron_find(core->policy, association);
	struct shareholder *holder = &shares->holders[index];
	struct shareholder *parent =
		find(shares, association_parent(&core->policy->registry, association));

	holder->shares = strtoul(text, NULL, 10);
	holder->follows_parent = parent && strcmp(text, "parent") == 0;
	holder->is_user = *association->user;
	holder->usage = patron ? patron_spent(core, patron, RESOURCE(CPUS)) : 0;
	if (parent) {
		holder->next_sibling = parent->first_child;
		parent->first_child = holder;
	} else if (strcmp(association->account, ROOT) == 0) {
		shares->root = holder;
	}
}

/* In CPU seconds. With no decay, it is what there has been since usage was last reset. */
static double find_supply(const struct core *core)
{
	double half_life = core->conf->accounting.half_life, cpus = 0;

	for (uint32_t i = 0; i < core->conf->node_count; i++)
		cpus += core->conf->nodes[i].cpus;
	return cpus * (half_life > 0
			       ? 2 * half_life
			       : (double)(core->now.wall - core->policy->last_reset) / SECOND);
}

struct shares *shares_reckon(const struct core *core)
{
	const struct policy *policy = core->policy;
	struct shares *shares = NEW(struct shares);

	for (const Yh__Entity *each =
		     registry_from(&policy->registry, KEY(ASSOCIATION, .cluster = policy->cluster));
	     each && strcmp(each->cluster, policy->cluster) == 0;
	     each = registry_after(&policy->registry, each))
		entities_add(&shares->associations, each);
	shares->holders = xcalloc(shares->associations.count, sizeof(*shares->holders));
	for (size_t i = shares->associations.count; i--;)
		enrol(core, shares, i);
	if (shares->root && core->conf->scheduling.priority.uses_fair_tree)
		fair_share_by_tree(shares->root);
	else if (shares->root)
		fair_share_by_formula(shares->root, find_supply(core));
	return shares;
}
