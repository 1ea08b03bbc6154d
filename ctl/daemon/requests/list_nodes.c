/* The view of partitions and nodes, with neighbours that look the same as one group. */
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/daemon/requests/list_partitions.h"
#include "wire/message.h"

enum { GROUPS_PER_PAGE = 256 };

/* The memory of a reply's groups. */
struct page {
	Yh__NodeList__Group groups[GROUPS_PER_PAGE], *pointers[GROUPS_PER_PAGE];
	Yh__NodeList__Host hosts[GROUPS_PER_PAGE];
	size_t count;
};

static Yh__NodeList__State state_of(const struct node *node)
{
	if (node_down_reason(node))
		return YH__NODE_LIST__STATE__DOWN;
	if (node->running.users)
		return YH__NODE_LIST__STATE__ALLOCATED;
	return node->known || node_is_wakeable(node) ? YH__NODE_LIST__STATE__IDLE
						     : YH__NODE_LIST__STATE__UNKNOWN;
}

static bool is_completing(const struct node *node)
{
	return node->completing.users && !node->down && !node->stuck;
}

static bool are_built_alike(const struct conf_node *a, const struct conf_node *b)
{
	return a->cpus == b->cpus && a->sockets == b->sockets &&
	       a->cores_per_socket == b->cores_per_socket &&
	       a->threads_per_core == b->threads_per_core && a->memory == b->memory &&
	       a->temporary_disk == b->temporary_disk && a->generics == b->generics;
}

static bool have_same_flags(const struct node *a, const struct node *b)
{
	return is_completing(a) == is_completing(b) && a->silent == b->silent &&
	       a->is_reserved == b->is_reserved && a->is_in_maintenance == b->is_in_maintenance &&
	       node_is_drained(a) == node_is_drained(b) &&
	       node_is_failing(a) == node_is_failing(b) &&
	       node_is_powered_down(a) == node_is_powered_down(b) &&
	       node_is_powering_up(a) == node_is_powering_up(b);
}

static bool look_the_same(const struct node *a, const struct node *b)
{
	struct mark first = node_foremost_mark(a), second = node_foremost_mark(b);

	return state_of(a) == state_of(b) && have_same_flags(a, b) &&
	       are_built_alike(a->conf, b->conf) && a->running.cpus == b->running.cpus &&
	       a->running.memory == b->running.memory &&
	       holding_has_same_generics(&a->held, &b->held) && node_weight(a) == node_weight(b) &&
	       text_equals(node_available_features(a), node_available_features(b)) &&
	       text_equals(node_features(a), node_features(b)) && text_equals(a->paths, b->paths) &&
	       marks_are_alike(&first, &second);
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

static void describe_build(const struct node *node, Yh__NodeList__Group *group)
{
	group->cpus = node->conf->cpus;
	MESSAGE_SET(group, sockets, node->conf->sockets);
	MESSAGE_SET(group, cores_per_socket, node->conf->cores_per_socket);
	MESSAGE_SET(group, threads_per_core, node->conf->threads_per_core);
	group->memory = node->conf->memory;
	MESSAGE_SET(group, temporary_disk, node->conf->temporary_disk);
	group->generics = generics_format(node->conf->generics);
	MESSAGE_SET(group, weight, node_weight(node));
	group->features = (char *)node_available_features(node);
	group->active_features = (char *)node_features(node);
	group->paths = node->paths;
}

static Yh__NodeList__Group *add_group(struct page *page, const struct controller *controller,
				      const struct node *node)
{
	Yh__NodeList__Group *group = &page->groups[page->count];
	struct mark mark = node_foremost_mark(node);

	yh__node_list__group__init(group);
	describe_build(node, group);
	group->state = state_of(node);
	group->completing = is_completing(node);
	group->not_responding = node->silent;
	MESSAGE_SET(group, drain, node_is_drained(node));
	MESSAGE_SET(group, fail, node_is_failing(node));
	MESSAGE_SET(group, maintenance, node->is_in_maintenance);
	MESSAGE_SET(group, reserved, node->is_reserved);
	MESSAGE_SET(group, power_save, node_is_powered_down(node));
	MESSAGE_SET(group, power_up, node_is_powering_up(node));
	group->allocated_cpus = MIN(node->running.cpus, node->conf->cpus);
	group->allocated_memory = MIN(node->running.memory, node->conf->memory);
	group->used_generics = describe_used_generics(node);
	if (mark.reason) {
		group->reason = mark.reason;
		group->reason_user = mark.user ?: controller->user;
		MESSAGE_SET(group, reason_time, mark.since);
	}
	return page->pointers[page->count++] = group;
}

static void add_single_node(struct page *page, const struct controller *controller,
			    const struct node *node)
{
	Yh__NodeList__Host *host = &page->hosts[page->count];
	Yh__NodeList__Group *group = add_group(page, controller, node);

	yh__node_list__host__init(host);
	host->name = node->conf->hostname;
	host->address = node->conf->address;
	host->port = node->conf->port;
	host->platform = node->vitals.platform;
	host->vitals = node->vitals.figures;
	group->nodes = xstrdup(node->conf->name);
	group->host = host;
}

/* With keys it is of those nodes, in detail. A reload between pages may have removed some. */
static void fill_page(struct page *page, const struct controller *controller, struct view *view)
{
	const struct core *core = controller->core;

	while (page->count < GROUPS_PER_PAGE && view->next < view->count) {
		size_t index = view->keys ? view->keys[view->next] : view->next;

		if (index >= core->conf->node_count) {
			view->next = view->count;
		} else if (view->keys) {
			add_single_node(page, controller, &core->nodes[index]);
			view->next++;
		} else {
			Yh__NodeList__Group *group =
				add_group(page, controller, &core->nodes[index]);

			view->next = core_group_nodes(core, index, look_the_same, &group->nodes);
		}
	}
}

static bool send_page(struct call *call)
{
	const struct controller *controller = call->client->controller;
	AUTO_FREE struct page *page = xmalloc(sizeof(*page));
	struct view *view = &call->view;
	Yh__NodeList list = YH__NODE_LIST__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	if (view->next == 0) {
		list.cluster = controller->conf->cluster_name;
		node_list_add_partitions(controller->conf, &list);
	}
	page->count = 0;
	fill_page(page, controller, view);
	list.groups = page->pointers;
	list.n_groups = page->count;
	reply.body_case = YH__REPLY__BODY_NODES;
	reply.nodes = &list;
	call_send_page(call, &reply, view->next < view->count);
	node_list_release_partitions(&list);
	for (size_t i = 0; i < page->count; i++) {
		free(page->groups[i].nodes);
		free(page->groups[i].generics);
		free(page->groups[i].used_generics);
	}
	return view->next < view->count;
}

/* A list that is faulty gets all nodes, and the caller makes of it what it will. */
static void choose_nodes(const struct conf *conf, const char *expression, struct view *view)
{
	AUTO(bitmap) wanted = NULL;
	bool is_limited = expression &&
			  text_check_length(expression, LIMIT_NODE_LIST, "It", NULL) == 0 &&
			  conf_parse_nodes(conf, expression, &wanted, NULL) == 0;

	view->keys = xcalloc(conf->node_count + 1, sizeof(*view->keys));
	view->count = 0;
	for (uint32_t i = 0; i < conf->node_count; i++)
		if (!is_limited || bitmap_test(wanted, i))
			view->keys[view->count++] = i;
}

int handle_list_nodes(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct controller *controller = call->client->controller;

	if (access_is_restricted(call->client, PRIVATE_NODES) && !access_is_operator(call->client))
		return FAIL(error, EACCES, "Access/permission denied: PrivateData has nodes");
	call->view = (struct view){.send_page = send_page, .count = controller->conf->node_count};
	if (request->list_nodes->detailed)
		choose_nodes(controller->conf, request->list_nodes->nodes, &call->view);
	core_survey_prologs(controller->core);
	call_start_view(call);
	return 0;
}
