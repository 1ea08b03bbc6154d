/* Obtains a grant, and reads a tree's setup from one. */
#include "launch/permit.h"

static void on_granted(void *owner, const Yh__Reply *reply)
{
	struct permit *permit = owner;

	if (reply->body_case != YH__REPLY__BODY_GRANTED || !reply->granted->step)
		return;
	permit->granted = message_copy(reply->granted);
	permit->credential =
		message_unpack(&yh__credential__descriptor,
			       field_bytes(reply->granted->step->credential->credential));
}

int permit_obtain(struct permit *permit, struct rpc_client *controller, const Yh__Request *request,
		  struct error *error)
{
	message_free(TAKE(permit->granted));
	message_free(TAKE(permit->credential));
	int result = rpc_client_call(controller, request, on_granted, permit, error);

	if (result == 0 && !permit->credential)
		return FAIL(error, EPROTO, "the controller's answer has no credential");
	return result;
}

struct tree_setup permit_setup(const Yh__Granted__Step *granted, struct loop *loop,
			       const struct tree_handlers *handlers, void *owner)
{
	struct tree_setup setup = {
		.loop = loop,
		.cipher = granted->cipher,
		.credential = granted->credential,
		.handlers = handlers,
		.owner = owner,
	};

	key_from_field(&setup.key, granted->key);
	return setup;
}
