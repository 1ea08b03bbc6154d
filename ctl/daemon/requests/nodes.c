/* The requests by which node daemons join the cluster and are found. */
#include "base/log.h"
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"
#include "ctl/daemon/directory.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/store/store.h"
#include "ctl/tuning/planner.h"
#include "wire/message.h"

int handle_register(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const struct cluster_keys *keys = &controller->issuer.shared;
	const Yh__Register *node = request->register_node;
	Yh__Registered registered = YH__REGISTERED__INIT;
	Yh__Reply reply = YH__REPLY__INIT;
	int result = core_register(controller_core(controller), node, error);

	if (result < 0)
		return result;
	AUTO_FREE Yh__StepId **unknown = xcalloc(node->n_steps, sizeof(Yh__StepId *));

	log_verbose("node %s has registered (%s)", node->node, node->paths);
	for (size_t i = 0; i < node->n_steps; i++)
		if (!core_knows_step(controller->core, node->steps[i]))
			unknown[registered.n_unknown_steps++] = node->steps[i];
	registered.unknown_steps = unknown;
	registered.epoch = store_epoch(controller->store);
	registered.cluster_key = bytes_field((struct bytes){keys->cluster.bytes, KEY_SIZE});
	registered.public_key = bytes_field((struct bytes){keys->public, PUBLIC_KEY_SIZE});
	registered.addresses = controller->directory->book;
	registered.addresses_version = controller->directory->version;
	MESSAGE_SET(&registered, conf_digest, controller->core->conf_digest);
	reply.body_case = YH__REPLY__BODY_REGISTERED;
	reply.registered = &registered;
	/* No step may be killed for an end that a crash could still undo. */
	call_reply_when_committed(call, &reply);
	return 0;
}

int handle_locate(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct controller *controller = call->client->controller;
	const char *expression = request->locate->nodes;
	AUTO(bitmap) wanted = NULL;
	int result = text_check_length(expression, LIMIT_NODE_LIST, "The list of nodes", error);

	if (result >= 0)
		result = conf_parse_nodes(controller->conf, expression, &wanted, error);
	if (result < 0)
		return result;
	struct roster roster;
	AUTO_FREE uint32_t *nodes = roster_list(wanted, &roster);
	AUTO_MESSAGE Yh__AddressBook *book =
		directory_excerpt(controller->directory, nodes, roster.count);
	Yh__Reply reply = YH__REPLY__INIT;

	reply.body_case = YH__REPLY__BODY_ADDRESSES;
	reply.addresses = book;
	call_reply(call, &reply);
	return 0;
}
