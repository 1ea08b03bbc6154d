/* yhcontrol show jobs, completing and wait_job. */
#include <unistd.h>

#include "cli/control/control.h"
#include "cli/queue/job_columns.h"
#include "cli/queue/job_record.h"
#include "cli/table/print.h"

static int fetch(struct job_view *view, struct job_filter *filter, uint32_t parts,
		 struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	int result = contact_open(&contact, error);

	if (result < 0)
		return result;
	result = job_view_fetch(view, &contact, filter, parts, error);
	if (result == 0 && view->unknown)
		result = FAIL(error, ENOENT, "Invalid job id specified");
	if (result < 0)
		error_prefix(error, "slurm_load_jobs error");
	return result;
}

static void print_job_records(const struct job_view *view, bool one_line)
{
	AUTO_BUFFER struct buffer record = {0};

	if (!view->count)
		puts("No jobs in the system");
	for (size_t i = 0; i < view->count; i++) {
		buffer_clear(&record);
		job_record_append(&view->rows[i], one_line, &record);
		printf("%s\n%s", buffer_text(&record), one_line ? "" : "\n");
	}
}

int control_show_jobs(const struct control_settings *settings, const char *argument,
		      struct error *error)
{
	uint32_t parts = JOB_RECORD_PARTS | (settings->details ? JOB_PART(HOLDINGS) : 0);
	AUTO_JOB_FILTER struct job_filter filter = {.hide = !settings->all};
	AUTO_JOB_VIEW struct job_view view = {0};
	int result = argument ? job_names_parse(&filter.jobs, argument, error) : 0;

	if (result == 0)
		result = fetch(&view, &filter, parts, error);
	if (result < 0)
		return result;
	if (settings->json)
		print_all_as_json(&job_columns, ROWS(view.rows, view.count), stdout);
	else
		print_job_records(&view, settings->one_line);
	return 0;
}

/* Returns 1 while its nodes are being prepared. */
static int check_readiness(struct job_filter *filter, const char *name, struct error *error)
{
	AUTO_JOB_VIEW struct job_view view = {0};
	int result = fetch(&view, filter, 0, error);

	for (size_t i = 0; result == 0 && i < view.count; i++) {
		const Yh__JobList__Job *job = view.rows[i].job;

		if (job->has_flag && job->flag == YH__JOB_FLAG__JOB_CONFIGURING)
			return 1;
		if (job->state != YH__JOB_STATE__JOB_RUNNING &&
		    job->state != YH__JOB_STATE__JOB_SUSPENDED)
			return FAIL(error, ESRCH,
				    "job %s is not running, so it has no nodes to wait for", name);
	}
	return result;
}

int control_wait_job(const struct control_settings *settings UNUSED, const char *argument,
		     struct error *error)
{
	AUTO_JOB_FILTER struct job_filter filter = {0};
	int result = argument ? job_names_parse(&filter.jobs, argument, error)
			      : FAIL(error, EINVAL, "wait_job needs a job's id");

	if (result < 0)
		return result;
	while ((result = check_readiness(&filter, argument, error)) > 0)
		sleep(1);
	return result;
}

int control_completing(const struct control_settings *settings, const char *argument UNUSED,
		       struct error *error)
{
	struct job_filter filter = {.states = 1u << YH__JOB_FLAG__JOB_COMPLETING};
	AUTO_JOB_VIEW struct job_view view = {0};
	int result = fetch(&view, &filter, JOB_RECORD_PARTS, error);

	if (result < 0)
		return result;
	if (settings->json) {
		print_all_as_json(&job_columns, ROWS(view.rows, view.count), stdout);
		return 0;
	}
	for (size_t i = 0; i < view.count; i++) {
		const Yh__JobList__Job *job = view.rows[i].job;

		printf("JobId=%u Nodes(COMPLETING)=%s Reason=%s\n", job->id, job->nodes,
		       job->reason);
	}
	return 0;
}
