/* The event by which an administrator takes nodes out of service, or puts them back. */
#include "ctl/core/limits.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

static void resume(struct core *core, struct node *node)
{
	mark_set(core, node, MARK_DOWN, NULL, NULL);
	mark_set(core, node, MARK_DRAIN, NULL, NULL);
	node_forgive_silence(core, node);
}

static void update(struct core *core, struct node *node, const Yh__UpdateNodes *request,
		   const char *by)
{
	switch (request->state) {
	case YH__UPDATE_NODES__STATE__DOWN:
		node_take_down(core, node, request->reason, by);
		break;
	case YH__UPDATE_NODES__STATE__DRAIN:
		mark_set(core, node, MARK_DRAIN, request->reason, by);
		break;
	case YH__UPDATE_NODES__STATE__UNDRAIN:
		mark_set(core, node, MARK_DRAIN, NULL, NULL);
		break;
	default:
		resume(core, node);
	}
}

static int check(const Yh__UpdateNodes *request, struct error *error)
{
	bool needs_reason = request->state == YH__UPDATE_NODES__STATE__DOWN ||
			    request->state == YH__UPDATE_NODES__STATE__DRAIN;

	if (!protobuf_c_enum_descriptor_get_value(&yh__update_nodes__state__descriptor,
						  request->state))
		return FAIL(error, EINVAL, "Invalid node state specified");
	if (needs_reason && (!request->reason || !*request->reason))
		return FAIL(error, EINVAL,
			    "You must specify a reason when DOWNING or DRAINING a node");
	return text_check_length(request->nodes, LIMIT_NODE_LIST, "The list of nodes", error)
		       ?: text_check_length(request->reason ?: "", LIMIT_NAME, "The reason", error);
}

int core_update_nodes(struct core *core, const Yh__UpdateNodes *request, const char *by,
		      struct error *error)
{
	AUTO(bitmap) nodes = NULL;
	int result = check(request, error);

	if (result < 0 ||
	    (result = conf_parse_nodes(core->conf, request->nodes, &nodes, error)) < 0)
		return result;
	BITMAP_FOR_EACH(index, nodes) {
		const struct node *node = &core->nodes[index];

		if (node->barred && request->state == YH__UPDATE_NODES__STATE__RESUME)
			return FAIL(error, EPERM,
				    "%s is down by the configuration (%s): change that, and "
				    "reconfigure",
				    node->conf->name, node->barred);
	}
	BITMAP_FOR_EACH(index, nodes)
		update(core, &core->nodes[index], request, by);
	return 0;
}
