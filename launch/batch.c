/* Submits a batch job. */
#include "launch/lease.h"
#include "wire/message.h"

static void on_submitted(void *id, const Yh__Reply *reply)
{
	if (reply->body_case == YH__REPLY__BODY_QUEUED)
		*(uint32_t *)id = reply->queued->job;
}

int launch_batch(const struct launch_options *options, const struct batch_options *batch,
		 struct rpc_client *controller, uint32_t *id, struct error *error)
{
	__attribute__((cleanup(place_release))) struct place place;
	int result = place_find(&place, options, error);

	if (result < 0)
		return result;
	Yh__Allocate body = lease_describe_job(options, &place);
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Batch message = YH__BATCH__INIT;

	message.command = options->arguments[0];
	message.input = (char *)options->step.input;
	message.output = (char *)options->step.output;
	message.error = (char *)options->step.error;
	message.array = (char *)batch->array;
	MESSAGE_SET(&message, script, bytes_field(batch->script));
	body.batch = &message;
	request.body_case = YH__REQUEST__BODY_ALLOCATE;
	request.allocate = &body;
	return rpc_client_call(controller, &request, on_submitted, id, error);
}
