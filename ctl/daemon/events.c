/* The core's one observer. */
#include "ctl/daemon/events.h"

#include "ctl/daemon/meters/meters.h"
#include "ctl/daemon/views/list_jobs.h"
#include "ctl/daemon/views/waiters.h"

static void on_job_event(void *owner, const struct job *job, enum job_event event)
{
	meters_note_job(((struct controller *)owner)->meters, job, event);
	waiters_hear(owner, job, event);
	listings_hear(owner, job, event);
}

void events_start(struct controller *controller)
{
	core_observe(controller->core, on_job_event, controller);
}
