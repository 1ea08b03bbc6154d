/* The administrator's requests that take a while: to reconfigure, and to time the fan-out. */
#include "ctl/daemon/courier.h"
#include "ctl/daemon/reload.h"
#include "ctl/daemon/requests/handlers.h"
#include "ctl/tuning/survey.h"
#include "wire/message.h"

int handle_reconfigure(struct call *call, const Yh__Request *request UNUSED,
		       struct error *error UNUSED)
{
	call_promise_answer(call);
	reloader_request(call->client->controller->reloader, call);
	return 0;
}

struct timing {
	struct controller *controller;
	struct call *call; /* NULL once the caller has hung up */
	struct survey *survey;
	uint32_t numbering; /* of the nodes in that */
};

static void timing_destroy(struct timing *timing)
{
	timing->controller->is_timing = false;
	survey_destroy(timing->survey);
	free(timing);
}

static void on_receipt(void *owner, const struct receipt *receipt);

static void proceed(struct timing *timing)
{
	struct core *core = controller_core(timing->controller);
	struct order *order = survey_next_order(timing->survey, core);

	if (order) {
		courier_send_with_receipt(timing->controller->courier, order, on_receipt, timing);
		return;
	}
	AUTO_MESSAGE Yh__FanoutTimes *times = survey_conclude(timing->survey, core);
	Yh__Reply reply = YH__REPLY__INIT;

	reply.body_case = YH__REPLY__BODY_FANOUT_TIMES;
	reply.fanout_times = times;
	call_reply(timing->call, &reply);
	timing_destroy(timing);
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	struct timing *timing = owner;

	if (!receipt || !timing->call) {
		timing_destroy(timing);
		return;
	}
	if (timing->numbering != timing->controller->core->numbering) {
		call_fail(timing->call, -EAGAIN, "Nodes have been added or removed. Try again");
		timing_destroy(timing);
		return;
	}
	if (receipt->lost.count)
		survey_take_losses(timing->survey, receipt->order, &receipt->lost);
	else
		survey_take_times(timing->survey, receipt->order, receipt->duration,
				  receipt->delays);
	proceed(timing);
}

int handle_time_fanout(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	struct survey *survey = NULL;

	if (controller->is_timing)
		return FAIL(error, EBUSY,
			    "The fan-out is being timed already, and two timings would spoil each "
			    "other. Try again later");
	int result = survey_create(controller->core, request->time_fanout, &survey, error);

	if (result < 0)
		return result;
	struct timing *timing = NEW(struct timing);

	timing->controller = controller;
	timing->survey = survey;
	timing->numbering = controller->core->numbering;
	controller->is_timing = true;
	call_watch(call, &timing->call);
	call_promise_answer(call);
	proceed(timing);
	return 0;
}
