/* The request that sets how much the controller logs (manual, §10.5.5). */
#include "base/log.h"
#include "ctl/daemon/admin/caller.h"
#include "ctl/daemon/admin/sched_log.h"
#include "ctl/daemon/requests/handlers.h"

static int check(const struct controller *controller, const Yh__SetLogLevels *levels,
		 struct error *error)
{
	if (levels->controller > LOG_LEVEL_LAST)
		return FAIL(error, EINVAL, "The highest debug level is %d", LOG_LEVEL_LAST);
	if (levels->scheduler && !sched_log_is_open(&controller->sched_log))
		return FAIL(error, ENOENT,
			    "The scheduler has no log: set SlurmSchedLogFile, and reconfigure");
	return 0;
}

/* The line that says who did it is written at the higher of the two levels. */
static void set_level(struct controller *controller, uint32_t level, const char *by)
{
	log_set_level((int)MAX(level, controller->log_level));
	log_info("%s set the debug level to %u", by, level);
	log_set_level((int)level);
	controller->log_level = level;
}

int handle_set_log_levels(struct call *call, const Yh__Request *request, struct error *error)
{
	struct controller *controller = call->client->controller;
	const Yh__SetLogLevels *levels = request->set_log_levels;
	Yh__Reply reply = YH__REPLY__INIT;
	int result = check(controller, levels, error);

	if (result < 0)
		return result;
	if (levels->has_controller)
		set_level(controller, levels->controller, administrator_name(call));
	if (levels->has_scheduler) {
		controller->core->logs_decisions = levels->scheduler;
		log_info("%s turned the scheduler's log %s", administrator_name(call),
			 levels->scheduler ? "on" : "off");
	}
	call_reply(call, &reply);
	return 0;
}
