/* The two ways to turn shares and usage into a factor. */
#include "ctl/sched/fair_share.h"

#include <math.h>

struct holders {
	struct shareholder **items;
	size_t count, capacity;
};

static void holders_release(struct holders *holders)
{
	free(holders->items);
}
#define AUTO_HOLDERS __attribute__((cleanup(holders_release)))

/* Appends those that divide its share between them, and returns the sum of theirs. */
static double gather_heirs(struct shareholder *holder, struct holders *heirs)
{
	double shares = 0;

	for (struct shareholder *child = holder->first_child; child; child = child->next_sibling) {
		RESERVE(heirs->items, heirs->capacity, heirs->count + 1);
		heirs->items[heirs->count++] = child;
		shares += child->follows_parent ? gather_heirs(child, heirs) : child->shares;
	}
	return shares;
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static void apply_formula(struct shareholder *holder, double supply)
{
	AUTO_HOLDERS struct holders heirs = {0};
	double shares = holder->follows_parent ? 0 : gather_heirs(holder, &heirs);

	holder->factor = MAX((holder->normal_shares - holder->effective_usage + 1) / 2, 0);
	for (size_t i = 0; i < heirs.count; i++) {
		struct shareholder *heir = heirs.items[i];

		heir->normal_usage = MIN(ratio(heir->usage, supply), 1);
		heir->effective_usage =
			heir->follows_parent ? holder->effective_usage : heir->normal_usage;
		heir->normal_shares = holder->normal_shares *
				      (heir->follows_parent ? 1 : ratio(heir->shares, shares));
		apply_formula(heir, supply);
	}
}

void fair_share_by_formula(struct shareholder *root, double supply)
{
	root->normal_shares = 1;
	root->normal_usage = root->effective_usage = MIN(ratio(root->usage, supply), 1);
	apply_formula(root, supply);
}

struct ranking {
	double all_usage;
	uint32_t users, unranked;
};

static uint32_t count_users(const struct shareholder *holder)
{
	uint32_t count = holder->is_user;

	for (const struct shareholder *child = holder->first_child; child;
	     child = child->next_sibling)
		count += count_users(child);
	return count;
}

static void add_levelled_heirs(const struct ranking *ranking, struct shareholder *holder,
			       struct holders *heirs)
{
	size_t first = heirs->count;
	double shares = gather_heirs(holder, heirs);

	for (size_t i = first; i < heirs->count; i++) {
		struct shareholder *heir = heirs->items[i];

		heir->normal_shares = heir->follows_parent ? 1 : ratio(heir->shares, shares);
		heir->normal_usage = ratio(heir->usage, ranking->all_usage);
		heir->effective_usage = ratio(heir->usage, holder->usage);
		if (heir->normal_shares <= 0)
			heir->level = 0;
		else if (heir->follows_parent || heir->effective_usage <= 0)
			heir->level = INFINITY;
		else
			heir->level = heir->normal_shares / heir->effective_usage;
	}
}

static int highest_first(const void *left, const void *right)
{
	double a = (*(struct shareholder *const *)left)->level;
	double b = (*(struct shareholder *const *)right)->level;

	return (a < b) - (a > b);
}

/* Users of one level share a rank, and the children of accounts of one level are ranked together.
 */
static void rank_siblings(struct ranking *ranking, struct holders *siblings)
{
	if (siblings->count)
		qsort(siblings->items, siblings->count, sizeof(void *), highest_first);
	for (size_t first = 0, end = 0; first < siblings->count; first = end) {
		AUTO_HOLDERS struct holders below = {0};
		double factor = ratio(ranking->unranked, ranking->users);

		for (; end < siblings->count &&
		       siblings->items[end]->level == siblings->items[first]->level;
		     end++) {
			struct shareholder *holder = siblings->items[end];

			holder->factor = holder->is_user ? factor : 0;
			ranking->unranked -= holder->is_user;
			if (!holder->follows_parent)
				add_levelled_heirs(ranking, holder, &below);
		}
		rank_siblings(ranking, &below);
	}
}

void fair_share_by_tree(struct shareholder *root)
{
	uint32_t users = count_users(root);
	struct ranking ranking = {root->usage, users, users};
	AUTO_HOLDERS struct holders heirs = {0};

	root->normal_shares = root->effective_usage = 1;
	root->normal_usage = root->usage > 0;
	add_levelled_heirs(&ranking, root, &heirs);
	rank_siblings(&ranking, &heirs);
}
