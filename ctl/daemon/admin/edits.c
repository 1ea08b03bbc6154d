/* The requests that edit nodes, partitions and reservations. */
#include "ctl/core/admin/admin.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/daemon/settings.h"

/* A failure too may tell of nodes that have changed, so it also waits for the disk. */
int handle_update_nodes(struct call *call, const Yh__Request *request, struct error *error)
{
	struct core *core = controller_core(call->client->controller);
	Yh__Failure failure = YH__FAILURE__INIT;
	Yh__Reply reply = YH__REPLY__INIT;
	int result = core_update_nodes(core, request->update_nodes, request->token.data,
				       administrator_name(call), error);

	if (result < 0) {
		failure.code = -result;
		failure.text = error->text;
		reply.body_case = YH__REPLY__BODY_FAILURE;
		reply.failure = &failure;
	}
	call_reply_when_committed(call, &reply);
	return 0;
}

int handle_edit_partition(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	Yh__Reply reply = YH__REPLY__INIT;
	int result = controller_check_store(controller, error)
			     ?: core_edit_partition(controller_core(controller),
						    request->edit_partition, request->token.data,
						    administrator_name(call), error);

	if (result < 0)
		return result;
	accounts_reset(controller->accounts, settings_restrict_groups(controller->conf));
	call_reply_when_committed(call, &reply);
	return 0;
}

int handle_edit_reservation(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	Yh__Inspection named = YH__INSPECTION__INIT;
	Yh__Reply reply = YH__REPLY__INIT;
	const char *name = NULL;
	int result = controller_check_store(controller, error)
			     ?: core_edit_reservation(controller_core(controller),
						      request->edit_reservation,
						      request->token.data, &name, error);

	if (result < 0)
		return result;
	named.name = (char *)name;
	reply.body_case = YH__REPLY__BODY_INSPECTION;
	reply.inspection = &named;
	call_reply_when_committed(call, &reply);
	return 0;
}
