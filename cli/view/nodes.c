/* Unfolds the controller's groups of nodes, and names their states. */
#include "cli/view/nodes.h"

#include <string.h>

#include "base/set/hostlist.h"

void node_view_release(struct node_view *view)
{
	for (size_t i = 0; i < view->node_count; i++)
		free(view->nodes[i].name);
	for (size_t i = 0; i < view->partition_count; i++)
		rangeset_release(&view->partitions[i].nodes);
	free(view->nodes);
	free(view->partitions);
	free(view->by_name);
	replies_release(&view->replies);
	*view = (struct node_view){0};
}

static int add_groups(struct node_view *view, const Yh__NodeList *list, struct error *error)
{
	for (size_t i = 0; i < list->n_groups; i++) {
		AUTO(hostlist) names = NULL;
		char name[HOST_NAME_SIZE];
		int result = hostlist_parse(list->groups[i]->nodes, &names, error);

		if (result < 0)
			return result;
		RESERVE(view->nodes, view->node_capacity, view->node_count + hostlist_count(names));
		for (uint32_t at = 0; at < hostlist_count(names); at++)
			view->nodes[view->node_count++] = (struct viewed_node){
				xstrdup(hostlist_name(names, at, name)), list->groups[i]};
	}
	return 0;
}

static int compare_names(const void *a, const void *b, void *context)
{
	const struct viewed_node *nodes = context;

	return strcmp(nodes[*(const uint32_t *)a].name, nodes[*(const uint32_t *)b].name);
}

static void index_names(struct node_view *view)
{
	view->by_name = xcalloc(view->node_count, sizeof(*view->by_name));
	for (uint32_t i = 0; i < view->node_count; i++)
		view->by_name[i] = i;
	qsort_r(view->by_name, view->node_count, sizeof(*view->by_name), compare_names,
		view->nodes);
}

int node_view_find(const struct node_view *view, const char *name)
{
	for (size_t low = 0, high = view->node_count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(name, view->nodes[view->by_name[middle]].name);

		if (order == 0)
			return view->by_name[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return -ENOENT;
}

int node_view_select(const struct node_view *view, const char *expression, struct rangeset *nodes,
		     struct error *error)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];
	int result = hostlist_parse(expression, &names, error);

	for (uint32_t i = 0; result == 0 && i < hostlist_count(names); i++) {
		int index = node_view_find(view, hostlist_name(names, i, name));

		if (index >= 0)
			rangeset_add(nodes, index);
	}
	return result;
}

static int add_partitions(struct node_view *view, const Yh__NodeList *list, struct error *error)
{
	int result = 0;

	RESERVE(view->partitions, view->partition_capacity,
		view->partition_count + list->n_partitions);
	for (size_t i = 0; result == 0 && i < list->n_partitions; i++) {
		struct viewed_partition *partition = &view->partitions[view->partition_count++];

		*partition = (struct viewed_partition){.facts = list->partitions[i]};
		result = node_view_select(view, partition->facts->nodes, &partition->nodes, error);
	}
	return result;
}

int node_view_build(struct node_view *view, struct error *error)
{
	int result = 0;

	for (size_t i = 0; result == 0 && i < view->replies.count; i++)
		result = add_groups(view, view->replies.items[i]->nodes, error);
	index_names(view);
	for (size_t i = 0; result == 0 && i < view->replies.count; i++)
		result = add_partitions(view, view->replies.items[i]->nodes, error);
	return result;
}

int node_view_fetch(struct node_view *view, struct contact *contact, struct error *error)
{
	Yh__ListNodes list = YH__LIST_NODES__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_LIST_NODES;
	request.list_nodes = &list;

	int result = contact_fetch(contact, &request, YH__REPLY__BODY_NODES, &view->replies, error);

	return result < 0 ? result : node_view_build(view, error);
}

enum node_state node_state(const Yh__NodeList__Group *group)
{
	if (group->state == YH__NODE_LIST__STATE__DOWN)
		return NODE_DOWN;
	if (group->drain)
		return group->allocated_cpus || group->completing ? NODE_DRAINING : NODE_DRAINED;
	if (group->completing)
		return group->allocated_cpus ? NODE_ALLOCATED_COMPLETING : NODE_COMPLETING;
	if (group->state == YH__NODE_LIST__STATE__ALLOCATED)
		return group->allocated_cpus < group->cpus ? NODE_MIXED : NODE_ALLOCATED;
	return group->state == YH__NODE_LIST__STATE__IDLE ? NODE_IDLE : NODE_UNKNOWN;
}

const struct node_state_names *node_state_names(enum node_state state)
{
	static const struct node_state_names names[] = {
		[NODE_COMPLETING] = {"comp", "completing", "IDLE"},
		[NODE_ALLOCATED_COMPLETING] = {"alloc+", "allocated+", "ALLOCATED"},
		[NODE_MIXED] = {"mix", "mixed", "MIXED"},
		[NODE_ALLOCATED] = {"alloc", "allocated", "ALLOCATED"},
		[NODE_IDLE] = {"idle", "idle", "IDLE"},
		[NODE_DRAINING] = {"drng", "draining", "ALLOCATED"},
		[NODE_DRAINED] = {"drain", "drained", "IDLE"},
		[NODE_DOWN] = {"down", "down", "DOWN"},
		[NODE_UNKNOWN] = {"unk", "unknown", "UNKNOWN"},
	};

	return &names[state];
}
