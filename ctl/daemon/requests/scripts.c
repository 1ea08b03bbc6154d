/* The request by which a node reports a script's end. It keeps that until it has this answer. */
#include "ctl/core/batch/launch.h"
#include "ctl/daemon/requests/handlers.h"

int handle_report_script(struct call *call, const Yh__Request *request, struct error *error)
{
	Yh__Reply reply = YH__REPLY__INIT;
	int result = core_report_script(controller_core(call->client->controller),
					request->report_script, error);

	if (result == 0)
		call_reply_when_committed(call, &reply);
	return result;
}
