/* The view of partitions and nodes, with neighbours that look the same as one group. */
#include "ctl/core/support/text.h"
#include "ctl/daemon/requests/handlers.h"
#include "wire/message.h"

enum { GROUPS_PER_PAGE = 256 };

static Yh__NodeList__State state_of(const struct node *node)
{
	if (node_down_reason(node))
		return YH__NODE_LIST__STATE__DOWN;
	if (node->running.users)
		return YH__NODE_LIST__STATE__ALLOCATED;
	return node->known ? YH__NODE_LIST__STATE__IDLE : YH__NODE_LIST__STATE__UNKNOWN;
}

static bool is_completing(const struct node *node)
{
	return node->completing.users && !node->down && !node->stuck;
}

static bool look_the_same(const struct node *a, const struct node *b)
{
	struct mark first = node_foremost_mark(a), second = node_foremost_mark(b);

	return state_of(a) == state_of(b) && is_completing(a) == is_completing(b) &&
	       a->silent == b->silent && a->conf->cpus == b->conf->cpus &&
	       a->conf->generics == b->conf->generics &&
	       holding_has_same_generics(&a->held, &b->held) &&
	       a->conf->memory == b->conf->memory && a->running.cpus == b->running.cpus &&
	       a->running.memory == b->running.memory && text_equals(a->paths, b->paths) &&
	       node_is_drained(a) == node_is_drained(b) && marks_are_alike(&first, &second);
}

static char *describe_used_generics(const struct node *node)
{
	const struct generics *list = node->conf->generics;
	struct buffer text = {0};

	GENERICS_FOR_EACH(item, list) {
		AUTO_RANGESET struct rangeset used = {0};

		rangeset_add_within(&used, holding_units(&node->held, item->name), item->units);
		AUTO_FREE char *indexes = rangeset_format(&used);

		buffer_printf(&text, "%s%s:%s%s%u", item == list->items ? "" : ",", item->name,
			      item->type, *item->type ? ":" : "", rangeset_size(&used));
		if (used.count)
			buffer_printf(&text, "(IDX:%s)", indexes);
	}
	return list ? buffer_take_text(&text) : NULL;
}

static Yh__NodeList__Group *describe_node(const struct controller *controller,
					  const struct node *node)
{
	Yh__NodeList__Group *group = NEW(Yh__NodeList__Group);
	struct mark mark = node_foremost_mark(node);

	yh__node_list__group__init(group);
	group->state = state_of(node);
	group->completing = is_completing(node);
	group->not_responding = node->silent;
	group->cpus = node->conf->cpus;
	group->allocated_cpus = MIN(node->running.cpus, node->conf->cpus);
	group->memory = node->conf->memory;
	group->allocated_memory = MIN(node->running.memory, node->conf->memory);
	group->paths = node->paths;
	group->generics = generics_format(node->conf->generics);
	group->used_generics = describe_used_generics(node);
	group->has_drain = group->drain = node_is_drained(node);
	if (mark.reason) {
		group->reason = mark.reason;
		group->reason_user = mark.user ?: controller->user;
		MESSAGE_SET(group, reason_time, mark.since);
	}
	return group;
}

static Yh__NodeList__Partition *describe_partition(const struct conf *conf,
						   const struct conf_partition *partition)
{
	static char *const states[] = {
		[PARTITION_UP] = "up",
		[PARTITION_DOWN] = "down",
		[PARTITION_DRAIN] = "drain",
		[PARTITION_INACTIVE] = "inact",
	};
	Yh__NodeList__Partition *row = NEW(Yh__NodeList__Partition);

	yh__node_list__partition__init(row);
	row->name = partition->name;
	row->nodes = conf_format_nodes(conf, partition->nodes);
	row->state = states[partition->state];
	row->is_default = partition->is_default;
	row->hidden = partition->hidden;
	row->max_time = partition->max_time;
	return row;
}

static void release_list(Yh__NodeList *list)
{
	for (size_t i = 0; i < list->n_partitions; i++) {
		free(list->partitions[i]->nodes);
		free(list->partitions[i]);
	}
	for (size_t i = 0; i < list->n_groups; i++) {
		free(list->groups[i]->nodes);
		free(list->groups[i]->generics);
		free(list->groups[i]->used_generics);
		free(list->groups[i]);
	}
	free(list->partitions);
	free(list->groups);
}

static bool send_page(struct call *call)
{
	const struct controller *controller = call->client->controller;
	const struct conf *conf = controller->conf;
	struct view *view = &call->view;
	Yh__NodeList list = YH__NODE_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	list.n_partitions = view->next == 0 ? conf->partition_count : 0;
	list.partitions = xcalloc(list.n_partitions, sizeof(Yh__NodeList__Partition *));
	for (size_t i = 0; i < list.n_partitions; i++)
		list.partitions[i] = describe_partition(conf, &conf->partitions[i]);

	list.groups = xcalloc(GROUPS_PER_PAGE, sizeof(Yh__NodeList__Group *));
	while (list.n_groups < GROUPS_PER_PAGE && view->next < view->count) {
		const struct core *core = controller->core;
		Yh__NodeList__Group *group = describe_node(controller, &core->nodes[view->next]);

		view->next = core_group_nodes(core, view->next, look_the_same, &group->nodes);
		list.groups[list.n_groups++] = group;
	}
	reply.body_case = YH__REPLY__BODY_NODES;
	reply.nodes = &list;
	call_send_page(call, &reply, view->next < view->count);
	release_list(&list);
	return view->next < view->count;
}

int handle_list_nodes(struct call *call, const Yh__Request *request UNUSED,
		      struct error *error UNUSED)
{
	call->view = (struct view){
		.send_page = send_page,
		.count = call->client->controller->conf->node_count,
	};
	call_start_view(call);
	return 0;
}
