/* The table of actions, each with who may ask for it and in which states it applies. */
#include "ctl/core/manage/actions.h"

#include <signal.h>

#include "ctl/core/batch/requeue.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/limits.h"
#include "ctl/core/manage/course.h"
#include "ctl/core/manage/fields.h"
#include "ctl/core/manage/suspend.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

#define ACTION(name) YH__MANAGE_JOBS__ACTION__##name

static const char *caller_of(const struct deed *deed)
{
	return deed->manager->administrator ?: deed->job->identity->user;
}

static bool is_for_script(const struct deed *deed)
{
	return deed->target->has_step ? deed->target->step == YH__STEP_NUMBER__BATCH_STEP
				      : deed->request->only_script;
}

/* A batch job does not outlast its script. */
static int cancel(const struct deed *deed, struct error *error)
{
	Yh__Cancel request = YH__CANCEL__INIT;

	request.job = deed->job->id;
	request.has_step = deed->target->has_step && !is_for_script(deed);
	request.step = deed->target->step;
	return core_cancel(deed->core, &request,
			   (struct person){deed->manager->uid, caller_of(deed)}, error);
}

static int send_signal(const struct deed *deed, struct error *error)
{
	const struct manager *manager = deed->manager;
	Yh__SignalTasks request = YH__SIGNAL_TASKS__INIT;
	struct order *order = NULL;

	request.job = deed->job->id;
	request.has_step = deed->target->has_step || is_for_script(deed);
	request.step = is_for_script(deed) ? YH__STEP_NUMBER__BATCH_STEP : deed->target->step;
	request.number = deed->request->signal;
	request.has_with_script = request.with_script = deed->request->with_script;
	int result = core_order_signal(deed->core, &request, manager->token, &order, error);

	if (order)
		manager->send(manager->owner, order, deed->name);
	return result;
}

static int hold(const struct deed *deed, struct error *error UNUSED)
{
	bool for_user = deed->request->action == ACTION(HOLD_FOR_USER);

	hold_set(deed->core, deed->job, hold_imposed(deed, for_user));
	return 0;
}

static int release(const struct deed *deed, struct error *error)
{
	int result = hold_check_release(deed, error);

	if (result == 0)
		hold_set(deed->core, deed->job, YH__STORE__HOLD__NOT_HELD);
	return result;
}

static int requeue(const struct deed *deed, struct error *error)
{
	struct job *job = deed->job;

	if (!job->script)
		return FAIL(error, EINVAL, "Only batch jobs are accepted or processed");
	if (!job_may_be_requeued(deed->core, job))
		return FAIL(error, EPERM,
			    "Requested operation is presently disabled: it has Requeue=0");
	AUTO_FREE char *why = xasprintf("was requeued by %s", caller_of(deed));

	if (deed->request->action == ACTION(REQUEUE_AND_HOLD))
		job->hold = hold_imposed(deed, false);
	course_note_request(job, deed->manager->token);
	job_requeue(deed->core, job, why);
	return 0;
}

static int suspend(const struct deed *deed, struct error *error UNUSED)
{
	course_note_request(deed->job, deed->manager->token);
	job_suspend(deed->core, deed->job);
	return 0;
}

static int resume(const struct deed *deed, struct error *error UNUSED)
{
	course_note_request(deed->job, deed->manager->token);
	job_resume(deed->core, deed->job);
	return 0;
}

static int notify(const struct deed *deed, struct error *error)
{
	const struct manager *manager = deed->manager;
	AUTO_FREE char *text = xstrdup(deed->request->message);
	struct job *job = deed->job;

	text_make_printable(text);
	if (job->script) {
		struct order *order = core_order_message(deed->core, job, text, manager->token);

		if (order)
			manager->send(manager->owner, order, deed->name);
		return 0;
	}
	if (list_is_empty(&job->lease.holders))
		return FAIL(error, ENOTCONN, "No yhrun or yhalloc is there to show the message");
	LIST_FOR_EACH(struct holder, holder, &job->lease.holders, item)
		manager->tell(manager->owner, holder, text);
	course_note_request(job, manager->token);
	return 0;
}

static const struct action {
	int (*perform)(const struct deed *deed, struct error *error);
	unsigned phases;
	bool takes_steps, is_privileged;
} actions[] = {
	[ACTION(CANCEL)] = {cancel, WHEN_EVER, .takes_steps = true},
	[ACTION(SIGNAL)] = {send_signal, WHEN_STARTED | WHEN_ENDED, .takes_steps = true},
	[ACTION(HOLD)] = {.perform = hold, WHEN_LIVE},
	[ACTION(HOLD_FOR_USER)] = {.perform = hold, WHEN_LIVE},
	[ACTION(RELEASE)] = {.perform = release, WHEN_LIVE},
	[ACTION(REQUEUE)] = {.perform = requeue, WHEN_STARTED | WHEN_ENDED},
	[ACTION(REQUEUE_AND_HOLD)] = {.perform = requeue, WHEN_STARTED | WHEN_ENDED},
	[ACTION(SUSPEND)] = {suspend, WHEN_RUNNING, .is_privileged = true},
	[ACTION(RESUME)] = {resume, WHEN_SUSPENDED, .is_privileged = true},
	[ACTION(NOTIFY)] = {.perform = notify, WHEN_STARTED},
	[ACTION(UPDATE)] = {update_job, WHEN_EVER, .takes_steps = true},
};

int action_check_request(const Yh__ManageJobs *request, struct error *error)
{
	if ((size_t)request->action >= ARRAY_SIZE(actions))
		return FAIL(error, EOPNOTSUPP, "The controller does not know this action");
	for (size_t i = 0; i < request->n_targets; i++)
		if (request->targets[i]->has_step && !actions[request->action].takes_steps)
			return FAIL(error, EINVAL, "This is done to whole jobs, and not to steps");
	if (request->action == ACTION(SIGNAL) && (request->signal < 1 || request->signal >= NSIG))
		return FAIL(error, EINVAL, "%u is not a signal's number", request->signal);
	if (request->action == ACTION(NOTIFY) && !request->message)
		return FAIL(error, EINVAL, "The message is missing");
	if (request->action == ACTION(UPDATE))
		return fields_check_keys(request, error);
	return text_check_length(request->message, LIMIT_PATH, "The message", error);
}

bool action_revives(const Yh__ManageJobs *request)
{
	return actions[request->action].perform == requeue;
}

int action_check_rights(const struct deed *deed, struct error *error)
{
	const struct job *job = deed->job;

	if (deed->manager->administrator)
		return 0;
	if (actions[deed->request->action].is_privileged)
		return FAIL(error, EACCES, DENIED ": only root and SlurmUser may do this");
	if (job->identity->uid != deed->manager->uid)
		return FAIL(error, EACCES, DENIED ": job %u belongs to %s", job->id,
			    job->identity->user);
	return 0;
}

int action_check_state(const struct deed *deed, struct error *error)
{
	static const char *const complaints[] = {
		[WHEN_PENDING] = "Job is pending execution",
		[WHEN_RUNNING] = "Job is not suspended",
		[WHEN_SUSPENDED] = "Job is already suspended",
		[WHEN_ENDED] = "Job has already finished",
	};
	unsigned phase = job_phase(deed->job);

	if (course_has_seen(deed->job, deed->manager->token))
		return 0;
	if (!(actions[deed->request->action].phases & phase))
		return FAIL(error, EBUSY, "%s", complaints[phase]);
	if (is_for_script(deed) && !deed->job->script)
		return FAIL(error, EBUSY, "Invalid job id specified: it has no batch script");
	return deed->request->action == ACTION(UPDATE) ? fields_check_state(deed, error) : 0;
}

int action_perform(const struct deed *deed, struct error *error)
{
	if (course_has_seen(deed->job, deed->manager->token))
		return 0;
	return actions[deed->request->action].perform(deed, error);
}
