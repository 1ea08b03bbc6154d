/*
 * The request to signal tasks. Its answer waits for the nodes', so signals that are sent one after
 * another arrive in order. A retry sends the order again, and supervisors know it by its token.
 */
#include "ctl/daemon/courier.h"
#include "ctl/daemon/requests/handlers.h"

/* It outlives the call if the caller hangs up. */
struct delivery {
	struct call *call;
};

static void acknowledge(struct call *call)
{
	Yh__Reply reply = YH__REPLY__INIT;

	call_reply(call, &reply);
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	AUTO_FREE struct delivery *delivery = owner;
	struct call *call = delivery->call;

	if (!call || !receipt) /* then any caller will ask the next controller */
		return;
	if (!receipt->lost.count) {
		acknowledge(call);
		return;
	}
	AUTO_FREE char *failure =
		xasprintf("No answer from %s; any other nodes have obeyed", receipt->lost_names);

	call_fail(call, -EHOSTUNREACH, failure);
}

int handle_signal(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	struct order *order;
	int result = core_order_signal(controller_core(controller), request->signal,
				       request->token.data, &order, error);

	if (result < 0)
		return result;
	if (!order) {
		acknowledge(call);
		return 0;
	}
	struct delivery *delivery = NEW(struct delivery);

	call_watch(call, &delivery->call);
	courier_send_with_receipt(controller->courier, order, on_receipt, delivery);
	return 0;
}
