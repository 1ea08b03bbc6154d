/* The requests of yhtrigger. */
#include "ctl/core/trigger/trigger.h"
#include "ctl/daemon/requests/access.h"
#include "ctl/daemon/requests/handlers.h"

int handle_set_trigger(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	struct controller *controller = client->controller;
	const Yh__Trigger *trigger = request->set_trigger;
	const struct job *job =
		trigger->has_job ? core_find_job(controller->core, trigger->job) : NULL;
	uid_t own = controller->trust.controller;
	Yh__Reply reply = YH__REPLY__INIT;

	if (own != 0 && !access_is_administrator(client))
		return FAIL(
			error, EACCES,
			"Access/permission denied: the controller runs as %s, and so cannot run "
			"a program as you",
			controller->user);
	int result = access_check(&controller->trust, ROLE_JOB_MANAGER, client->uid, job, error)
			     ?: controller_check_store(controller, error)
			     ?: core_set_trigger(controller_core(controller), trigger,
						 own ?: client->uid, request->token.data, error);

	if (result == 0)
		call_reply_when_committed(call, &reply);
	return result;
}

int handle_clear_triggers(struct call *call, const Yh__Request *request, struct error *error)
{
	const struct client *client = call->client;
	Yh__Reply reply = YH__REPLY__INIT;
	int result =
		core_clear_triggers(controller_core(client->controller), request->clear_triggers,
				    client->uid, access_is_administrator(client), error);

	if (result == 0)
		call_reply_when_committed(call, &reply);
	return result;
}

int handle_list_triggers(struct call *call, const Yh__Request *request UNUSED,
			 struct error *error UNUSED)
{
	const struct client *client = call->client;
	Yh__TriggerList list = triggers_list(client->controller->core);
	Yh__Reply reply = YH__REPLY__INIT;
	size_t kept = 0;

	for (size_t i = 0; i < list.n_each; i++)
		if (list.each[i]->uid == client->uid ||
		    !access_is_restricted(client,
					  list.each[i]->has_job ? PRIVATE_JOBS : PRIVATE_NODES))
			list.each[kept++] = list.each[i];
	list.n_each = kept;
	reply.body_case = YH__REPLY__BODY_TRIGGERS;
	reply.triggers = &list;
	call_reply(call, &reply);
	free(list.each);
	return 0;
}
