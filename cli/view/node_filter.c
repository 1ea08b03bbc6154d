/* The options that choose among nodes, and applying them. */
#include "cli/view/node_filter.h"

#include <string.h>

/* A filter's states are a bit for each enum node_state, and these. */
#define NOT_RESPONDING (1u << (NODE_UNKNOWN + 1))
#define NEVER (NOT_RESPONDING << 1) /* no node is in it, but scripts ask for it beside others */

static const struct {
	const char *compact, *full;
	uint32_t states;
} state_words[] = {
	{"idle", "idle", 1u << NODE_IDLE},
	{"alloc", "allocated",
	 1u << NODE_ALLOCATED | 1u << NODE_MIXED | 1u << NODE_ALLOCATED_COMPLETING},
	{"mix", "mixed", 1u << NODE_MIXED},
	{"comp", "completing", 1u << NODE_COMPLETING | 1u << NODE_ALLOCATED_COMPLETING},
	{"down", "down", 1u << NODE_DOWN},
	{"unk", "unknown", 1u << NODE_UNKNOWN},
	{"no_respond", "not_responding", NOT_RESPONDING},
	{"all", "all", UINT32_MAX},
	{"drain", "drain", 1u << NODE_DRAINED | 1u << NODE_DRAINING},
	{"drained", "drained", 1u << NODE_DRAINED},
	{"drng", "draining", 1u << NODE_DRAINING},
	{"fail", "failing", NEVER},
	{"resv", "reserved", NEVER},
	{"plnd", "planned", NEVER},
	{"futr", "future", NEVER},
	{"maint", "maint", NEVER},
};

static int add_state(uint32_t *states, const char *word, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(state_words); i++) {
		if (strcasecmp(word, state_words[i].compact) == 0 ||
		    strcasecmp(word, state_words[i].full) == 0) {
			*states |= state_words[i].states;
			return 0;
		}
	}
	return FAIL(
		error, EINVAL,
		"unknown state '%s'; try idle, alloc, mix, comp, drain, down, unk or no_respond",
		word);
}

static int add_states(void *field, const char *value, struct error *error)
{
	AUTO_STRINGS struct strings words = {0};
	int result = option_add_list(&words, value, error);

	for (size_t i = 0; result == 0 && i < words.count; i++)
		result = add_state(field, words.items[i], error);
	return result;
}

static const struct option_spec filter_options[] = {
	{"partition", 'p', "NAMES", "only these partitions",
	 SETS(option_add_list, struct node_filter, partitions), .aliases = {"partitions"}},
	{"nodes", 'n', "NODES", "only these nodes",
	 SETS(option_set_text, struct node_filter, nodes)},
	{"states", 't', "STATES", "only nodes in these states",
	 SETS(add_states, struct node_filter, states)},
	{"dead", 'd', NULL, "only nodes that do not respond",
	 SETS(option_set_flag, struct node_filter, only_dead)},
	{"responding", 'r', NULL, "only nodes that respond",
	 SETS(option_set_flag, struct node_filter, only_responding)},
	{"all", 'a', NULL, "hidden partitions too", SETS(option_set_flag, struct node_filter, all)},
	{0},
};

const struct option_group node_filter_group = {"Choosing nodes", filter_options, OPTIONS_OBEYED};

void node_filter_release(struct node_filter *filter)
{
	strings_release(&filter->partitions);
}

bool node_filter_takes_partition(const struct node_filter *filter,
				 const Yh__NodeList__Partition *partition)
{
	if (filter->partitions.count)
		return words_contain(&filter->partitions, partition->name);
	return filter->all || !partition->hidden;
}

static bool takes_group(const struct node_filter *filter, const Yh__NodeList__Group *group)
{
	uint32_t states = 1u << node_state(group) | (group->not_responding ? NOT_RESPONDING : 0);

	if (group->not_responding ? filter->only_responding : filter->only_dead)
		return false;
	if (filter->only_with_reason && !group->reason && node_state(group) != NODE_DOWN)
		return false;
	return !filter->states || filter->states & states;
}

int node_filter_select(const struct node_filter *filter, const struct node_view *view,
		       struct rangeset *nodes, struct error *error)
{
	AUTO_RANGESET struct rangeset named = {0};
	int result = filter->nodes ? node_view_select(view, filter->nodes, &named, error) : 0;

	for (uint32_t i = 0; result == 0 && i < view->node_count; i++)
		if ((!filter->nodes || rangeset_contains(&named, i)) &&
		    takes_group(filter, view->nodes[i].group))
			rangeset_add(nodes, i);
	return result;
}
