/* Asks the controller what it would make of a job. */
#include "cli/job/rehearsal.h"

#include <err.h>

#include "base/clock.h"
#include "base/text/date.h"
#include "cli/options/values.h"
#include "wire/message.h"

static const struct option_spec options[] = {
	{"test-only", 0, NULL, "say when and where it would start, and submit nothing",
	 SETS(option_set_flag, struct job_request, is_rehearsal)},
	{0},
};

const struct option_group rehearsal_group = {NULL, options, OPTIONS_OBEYED};

int job_request_rehearse(struct job_request *request, struct error *error)
{
	AUTO_MESSAGE Yh__Forecast *forecast = NULL;
	char date[DATE_TEXT_SIZE];

	if (request->launch.step.job)
		return FAIL(error, EINVAL,
			    "--test-only is for a new job, and not for a step of job %u",
			    request->launch.step.job);
	int result = contact_connect(&request->contact, error)
			     ?: launch_rehearse(&request->launch, request->contact.client,
						&forecast, error);

	if (!forecast) {
		error_prefix(error, "allocation failure");
		return result;
	}
	/* Clients match these words. */
	warnx("Job %u to start at %s using %u processors on nodes %s in partition %s",
	      forecast->job,
	      forecast->has_start ? date_format(forecast->start / SECOND, date) : "Unknown",
	      forecast->cpu_count, *forecast->nodes ? forecast->nodes : "(null)",
	      forecast->partition);
	return 0;
}
