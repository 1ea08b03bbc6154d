/*
 * Unlike a union, a sum is spoilt by a repeat, and an adopted node does repeat itself. So each sum
 * says which nodes it covers, and one that overlaps another goes up as it is for the root to judge.
 */
#include "node/daemon/usage/subtotal.h"

#define DONE YH__ORDER_GATHER__ORDER_DONE

struct part {
	size_t fact;
	Yh__Usage *usage;
	struct rangeset places;
};

/* As plain data: no two nodes' figures are alike, so there is no fact to look for. */
void subtotal_contribute(struct tree *tree, const Yh__Usage *usage, const struct rangeset *places)
{
	Yh__Finding__NodeUsage found = YH__FINDING__NODE_USAGE__INIT;
	Yh__Finding finding = YH__FINDING__INIT;
	AUTO_BUFFER struct buffer packed = {0};

	found.place = tree_own_node(tree);
	found.usage = (Yh__Usage *)usage;
	if (places)
		found.places = rangeset_words(places, &found.n_places);
	finding.body_case = YH__FINDING__BODY_USAGE;
	finding.usage = &found;
	message_pack(&finding, &packed);
	tree_contribute(tree, DONE, TREE_PROMPT, buffer_bytes(&packed), NULL);
}

static bool read_part(const struct hostlist *nodes, const struct tree_fact *fact, struct part *part)
{
	if (!fact->unsent || fact->members.count)
		return false;
	AUTO_MESSAGE Yh__Finding *finding = message_unpack(&yh__finding__descriptor, fact->key);
	char name[HOST_NAME_SIZE];

	if (!finding || finding->body_case != YH__FINDING__BODY_USAGE ||
	    !usage_find_places(finding->usage, hostlist_count(nodes), &part->places))
		return false;
	part->usage = TAKE(finding->usage->usage);
	if (!finding->usage->n_places)
		usage_name_node(part->usage, hostlist_name(nodes, finding->usage->place, name));
	return true;
}

static int compare_steps(const void *a, const void *b)
{
	uint32_t left = ((const struct part *)a)->usage->step;
	uint32_t right = ((const struct part *)b)->usage->step;

	return (left > right) - (left < right);
}

static void add_up_step(struct tree *tree, const struct part *parts, size_t count)
{
	AUTO_RANGESET struct rangeset places = {0};
	AUTO_MESSAGE Yh__Usage *sum = NULL;

	for (size_t i = 0; i < count; i++) {
		if (rangeset_overlaps(&places, &parts[i].places))
			continue;
		rangeset_add_set(&places, &parts[i].places);
		usage_merge(&sum, parts[i].usage);
		tree_retract(tree, DONE, parts[i].fact);
	}
	subtotal_contribute(tree, sum, &places);
}

void subtotal_add_up(struct tree *tree, const struct tree_gather *done)
{
	if (done->id != DONE || done->fact_count < 2)
		return;
	AUTO_FREE struct part *parts = xcalloc(done->fact_count, sizeof(*parts));
	size_t count = 0;

	for (size_t i = 0; i < done->fact_count; i++) {
		parts[count].fact = i;
		count += read_part(tree_nodes(tree), &done->facts[i], &parts[count]);
	}
	qsort(parts, count, sizeof(*parts), compare_steps);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && parts[end].usage->step == parts[first].usage->step)
			end++;
		if (end - first > 1)
			add_up_step(tree, parts + first, end - first);
	}
	for (size_t i = 0; i < count; i++) {
		message_free(parts[i].usage);
		rangeset_release(&parts[i].places);
	}
}
