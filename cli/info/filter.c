/* The options that choose among nodes, and applying them. */
#include "cli/info/filter.h"

static int add_states(void *field, const char *value, struct error *error)
{
	return state_choice_add(field, value, error);
}

static const struct option_spec filter_options[] = {
	{"partition", 'p', "NAMES", "only these partitions",
	 SETS(option_add_list, struct node_filter, partitions), .aliases = {"partitions"},
	 .topic = "partition"},
	{"nodes", 'n', "NODES", "only these nodes",
	 SETS(option_set_text, struct node_filter, nodes)},
	{"states", 't', "STATES", "only nodes in one of these states, or with & in all",
	 SETS(add_states, struct node_filter, states)},
	{"dead", 'd', NULL, "only nodes that do not respond",
	 SETS(option_set_flag, struct node_filter, only_dead)},
	{"responding", 'r', NULL, "only nodes that respond",
	 SETS(option_set_flag, struct node_filter, only_responding)},
	{"all", 'a', NULL, "hidden partitions too", SETS(option_set_flag, struct node_filter, all)},
	{"hide", 0, NULL, "not those, which is the default",
	 SETS(option_clear_flag, struct node_filter, all)},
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
	if (group->not_responding ? filter->only_responding : filter->only_dead)
		return false;
	if (filter->only_with_reason && !group->reason && node_state(group) != NODE_DOWN)
		return false;
	return state_choice_takes(&filter->states, group);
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
