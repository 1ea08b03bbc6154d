/* The calls that make, change and await jobs. */
#include <pthread.h>

#include "api/error.h"
#include "cli/batch/submission.h"
#include "cli/job/await.h"
#include "cli/job/binding.h"
#include "cli/job/manage.h"

static int submit(const char *script, const char *const *options, uint32_t *job,
		  struct error *error)
{
	AUTO_BINDING_VARIABLES struct binding_variables saved = binding_variables_save();
	AUTO_SOURCE struct source source = {0};
	AUTO_SUBMISSION struct submission submission = SUBMISSION_INIT;
	struct job_request *request = &submission.job;

	return submission_compose(&submission, &source, script, (char *const *)options, error)
		       ?: contact_connect(&request->contact, error)
		       ?: launch_batch(&request->launch, &submission.batch, request->contact.client,
				       job, error);
}

/* One at a time, since a submission changes the umask and the environment for a moment. */
int yhrm_submit(const char *script, const char *const *options, uint32_t *job)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&turn);
	int result = submit(script, options ?: (const char *const[]){NULL}, job, api_begin());

	pthread_mutex_unlock(&turn);
	return result;
}

static int manage(Yh__ManageJobs__Action action, const char *jobs, const char *const *settings)
{
	AUTO_PETITION struct petition petition = petition_begin(action);
	struct error *error = api_begin();
	int result = petition_add_jobs(&petition, jobs, error);

	for (; result == 0 && settings && *settings; settings++)
		result = petition_add_setting(&petition, *settings, error);
	return result ?: petition_present(&petition, error);
}

int yhrm_update(const char *jobs, const char *const *settings)
{
	return manage(YH__MANAGE_JOBS__ACTION__UPDATE, jobs, settings);
}

int yhrm_hold(const char *jobs)
{
	return manage(YH__MANAGE_JOBS__ACTION__HOLD, jobs, NULL);
}

int yhrm_release(const char *jobs)
{
	return manage(YH__MANAGE_JOBS__ACTION__RELEASE, jobs, NULL);
}

int yhrm_cancel(const char *jobs)
{
	return manage(YH__MANAGE_JOBS__ACTION__CANCEL, jobs, NULL);
}

int yhrm_wait(const char *jobs, int *exit_code)
{
	AUTO_JOB_NAMES struct job_names names = {0};
	AUTO_CONTACT struct contact contact = {0};
	struct error *error = api_begin();
	int result = job_names_parse(&names, jobs, error)
			     ?: contact_open(&contact, error)
			     ?: await_jobs(&contact, &names, error);

	if (result >= 0 && exit_code)
		*exit_code = result;
	return MIN(result, 0);
}
