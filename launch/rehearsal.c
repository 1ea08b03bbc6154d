/* Puts a job to the controller without submitting it. */
#include "launch/components.h"
#include "launch/lease.h"
#include "wire/message.h"

static void on_forecast(void *forecast, const Yh__Reply *reply)
{
	if (reply->body_case == YH__REPLY__BODY_FORECAST)
		*(Yh__Forecast **)forecast = message_copy(reply->forecast);
}

int launch_rehearse(const struct launch_options *options, struct rpc_client *controller,
		    Yh__Forecast **forecast, struct error *error)
{
	__attribute__((cleanup(place_release))) struct place place;
	int result = place_find(&place, options, error);

	if (result < 0)
		return result;
	Yh__Allocate body = lease_describe_job(options, &place);
	AUTO_MESSAGE Yh__Components *further = body.further = components_of_job(options);
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_REHEARSE;
	request.rehearse = &body;
	result = rpc_client_call(controller, &request, on_forecast, forecast, error);
	if (result == 0 && !*forecast)
		return FAIL(error, EPROTO, "the controller's answer is of the wrong kind");
	return result;
}
