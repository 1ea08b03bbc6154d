/* Unfolds the controller's groups of nodes. */
#include "cli/info/nodes.h"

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

	view->cluster = view->cluster ?: list->cluster;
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

int node_view_fetch(struct node_view *view, struct contact *contact, const char *wanted,
		    struct error *error)
{
	Yh__ListNodes list = YH__LIST_NODES__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	list.has_detailed = list.detailed = view->is_detailed;
	list.nodes = view->is_detailed ? (char *)wanted : NULL;
	request.body_case = YH__REQUEST__BODY_LIST_NODES;
	request.list_nodes = &list;

	int result = contact_fetch(contact, &request, YH__REPLY__BODY_NODES, &view->replies, error);

	return result < 0 ? result : node_view_build(view, error);
}
