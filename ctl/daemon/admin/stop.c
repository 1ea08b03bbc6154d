/* The request that ends the controller, and perhaps first the node daemons (manual, §10.5.2). */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/courier.h"
#include "ctl/daemon/requests/handlers.h"

/* It outlives the call if the caller hangs up. */
struct shutdown {
	struct controller *controller;
	struct call *call;
};

static void stop(struct controller *controller)
{
	controller->is_stopping = true;
	loop_stop(controller->loop);
}

/* The core has the signing secret, so it goes where that is kept anyway. */
static void dump_core(struct controller *controller)
{
	struct rlimit size;

	if (getrlimit(RLIMIT_CORE, &size) == 0) {
		size.rlim_cur = size.rlim_max;
		setrlimit(RLIMIT_CORE, &size);
	}
	if (chdir(controller->conf->state_directory) < 0)
		log_warning("cannot enter StateSaveLocation: %m");
	prctl(PR_SET_DUMPABLE, 1); /* which dropping privilege has cleared */
	signal(SIGABRT, SIG_DFL);
	abort();
}

static void answer(struct call *call, char *unreached, void (*farewell)(struct controller *))
{
	Yh__Stopping stopping = YH__STOPPING__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	stopping.unreached = unreached;
	reply.body_case = YH__REPLY__BODY_STOPPING;
	reply.stopping = &stopping;
	call->client->farewell = farewell;
	call_reply(call, &reply);
}

static void on_receipt(void *owner, const struct receipt *receipt)
{
	AUTO_FREE struct shutdown *shutdown = owner;

	if (receipt && shutdown->call)
		answer(shutdown->call, receipt->lost_names, stop);
	else if (receipt)
		stop(shutdown->controller);
}

static void stop_nodes(struct call *call)
{
	struct controller *controller = call->client->controller;
	struct order *order = core_order_shutdown(controller_core(controller));
	struct shutdown *shutdown = NEW(struct shutdown);

	shutdown->controller = controller;
	call_watch(call, &shutdown->call);
	if (order)
		courier_send_with_receipt(controller->courier, order, on_receipt, shutdown);
	else
		on_receipt(shutdown, &(struct receipt){0});
}

int handle_stop(struct call *call, const Yh__Request *request, struct error *error)
{
	const char *by = administrator_name(call);

	if (request->resumed)
		return FAIL(
			error, ECONNRESET,
			"Contact with the controller was lost before it had stopped. Ask again");
	switch (request->stop->way) {
	case YH__STOP__WAY__ALL_DAEMONS:
		log_info("stopping: %s has shut down all daemons", by);
		call_promise_answer(call);
		stop_nodes(call);
		return 0;
	case YH__STOP__WAY__CONTROLLER:
		log_info("stopping: %s has shut down the controller", by);
		answer(call, NULL, stop);
		return 0;
	case YH__STOP__WAY__ABORT:
		log_error("aborting, as %s has asked", by);
		answer(call, NULL, dump_core);
		return 0;
	case YH__STOP__WAY__STANDBY:
		answer(call, NULL, NULL);
		return 0;
	default:
		return FAIL(error, EINVAL, "The controller does not know that way of stopping");
	}
}

/* A backup that stood by has taken over by the time that it comes here. */
int handle_takeover(struct call *call, const Yh__Request *request UNUSED, struct error *error)
{
	Yh__Reply reply = YH__REPLY__INIT;

	if (!call->client->controller->is_backup)
		return FAIL(error, EINVAL, "The controller there is the primary, not the backup");
	call_reply(call, &reply);
	return 0;
}
