/* The checks on a job's request that hold whatever the cluster. */
#include <signal.h>

#include "ctl/core/demand.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/manage/mail.h"
#include "ctl/core/support/text.h"
#include "wire/batch.h"
#include "wire/variables.h"
#include <string.h>

static int check_texts(const Yh__Allocate *request, struct error *error)
{
	const Yh__Terms *terms = request->terms ?: &(Yh__Terms)YH__TERMS__INIT;
	const Yh__Batch *batch = request->batch ?: &(Yh__Batch)YH__BATCH__INIT;
	const struct {
		const char *text;
		size_t limit;
		const char *what;
	} texts[] = {
		{request->partition, LIMIT_NAME, "The partition's name"},
		{request->submit_host, LIMIT_NAME, "The host's name"},
		{request->work_directory, LIMIT_PATH, "The working directory"},
		{terms->account, LIMIT_NAME, "The account's name"},
		{terms->qos, LIMIT_NAME, "The name of the QOS"},
		{terms->wckey, LIMIT_NAME, "The wckey"},
		{terms->comment, LIMIT_PATH, "The comment"},
		{terms->reservation, LIMIT_NAME, "The reservation's name"},
		{terms->licenses, LIMIT_NAME, "The list of licenses"},
		{terms->dependency, LIMIT_TEXT, "The dependency"},
		{terms->mail_user, LIMIT_NAME, "The mail address"},
		{batch->command, LIMIT_TEXT, "The command"},
		{batch->input, LIMIT_PATH, "The input file's name"},
		{batch->output, LIMIT_PATH, "The output file's name"},
		{batch->error, LIMIT_PATH, "The error file's name"},
		{batch->array, LIMIT_TEXT, "The list of array tasks"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (text_check_length(texts[i].text, texts[i].limit, texts[i].what, error) < 0)
			return -E2BIG;
	return batch_check_sizes(batch->script.len, batch->surroundings.len, error);
}

/* Programs that run as root get these, so nothing like LD_PRELOAD may be among them. */
static int check_plugin_variables(const Yh__Terms *terms, struct error *error)
{
	size_t size = 0;

	for (size_t i = 0; i < terms->n_plugin_variables; i++) {
		const char *variable = terms->plugin_variables[i];

		if (strncmp(variable, PLUGIN_VARIABLE_PREFIX, strlen(PLUGIN_VARIABLE_PREFIX)) !=
			    0 ||
		    !strchr(variable, '='))
			return FAIL(error, EINVAL,
				    "A plugin's variable must be " PLUGIN_VARIABLE_PREFIX
				    "NAME=VALUE");
		size += strlen(variable);
	}
	if (size > LIMIT_PATH)
		return FAIL(error, E2BIG,
			    "The options and variables of SPANK plugins come to more than %d bytes",
			    (int)LIMIT_PATH);
	return 0;
}

static int check_terms(const Yh__Terms *terms, struct error *error)
{
	/* Later than any calendar, and early enough to be added to a clock. */
	const int64_t end_of_time = INT64_MAX / 4;

	if (!terms)
		return 0;
	if (terms->begin < 0 || terms->begin > end_of_time || terms->deadline < 0 ||
	    terms->deadline > end_of_time)
		return FAIL(error, EINVAL, "The begin time or the deadline is out of range");
	if (terms->warning && (terms->warning->number < 1 || terms->warning->number >= NSIG))
		return FAIL(error, EINVAL, "%u is not a signal's number", terms->warning->number);
	return check_plugin_variables(terms, error) ?: mail_check_address(terms->mail_user, error);
}

int job_check_request(const Yh__Allocate *request, struct error *error)
{
	if (request->batch && (request->with_step || request->detached))
		return FAIL(error, EINVAL, "A batch job comes with no step but its script");
	return check_texts(request, error)
		       ?: check_terms(request->terms, error)
				  ?: demand_check(request->demand, error);
}
