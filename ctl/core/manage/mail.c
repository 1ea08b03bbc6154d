/* Decides which events are worth a letter, and words it. Sites' filters match the subjects. */
#include "ctl/core/manage/mail.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "ctl/core/batch/array.h"
#include "ctl/core/effects/errand.h"
#include "ctl/core/manage/variables.h"

enum { TIMEOUT_SECONDS = 60 };

#define MAIL(name) YH__TERMS__MAIL__MAIL_##name

int mail_check_address(const char *address, struct error *error)
{
	for (const char *next = address; next && *next; next++) {
		bool is_first = next == address || next[-1] == ',';

		if (!isalnum((unsigned char)*next) && !(*next & 0x80) && *next != '_' &&
		    (is_first || !strchr("@.+-=%',", *next)))
			return FAIL(
				error, EINVAL,
				"Invalid mail address: each begins with a letter or a digit, and "
				"has only those and @._+-=%%'");
	}
	return 0;
}

static bool wants(const struct job *job, uint32_t type)
{
	return job_terms(job)->mail_types & type;
}

static bool goes_by_array(const struct job *job)
{
	return job->part && !wants(job, MAIL(ARRAY_TASKS));
}

static const char *state_name(Yh__JobState state)
{
	return protobuf_c_enum_descriptor_get_value(&yh__job_state__descriptor, state)->name +
	       strlen("JOB_");
}

static char *format_time(int64_t time)
{
	int64_t seconds = MAX(time, 0) / SECOND, days = seconds / 86400;
	AUTO_FREE char *prefix = days ? xasprintf("%" PRId64 "-", days) : xstrdup("");

	return xasprintf("%s%02d:%02d:%02d", prefix, (int)(seconds / 3600 % 24),
			 (int)(seconds / 60 % 60), (int)(seconds % 60));
}

static char *name_job(const struct job *job)
{
	if (!job->part)
		return xasprintf("Job_id=%u", job->id);
	if (goes_by_array(job))
		return xasprintf("Array Summary Job_id=%u_* (%u)", job_seniority(job),
				 job_seniority(job));
	return xasprintf("Array Task Job_id=%u_%u (%u)", job_seniority(job),
			 job->part->tasks.ranges[0].first, job->id);
}

static char *choose_address(const struct conf *conf, const struct job *job)
{
	const char *given = job_terms(job)->mail_user;
	const char *user = given && *given ? given : job->identity->user;

	if (conf->jobs.mail_domain && !strchr(user, '@'))
		return xasprintf("%s@%s", user, conf->jobs.mail_domain);
	return xstrdup(user);
}

/* A job's name has no control characters, so the subject stays one header. */
static void post(struct core *core, const struct job *job, const char *type, const char *details)
{
	AUTO_FREE char *name = name_job(job);
	AUTO_FREE char *used = format_time(job_run_time(job, core->now.wall));
	char *subject =
		xasprintf("Slurm %s Name=%s %s%s", name, job->request->demand->name, type, details);
	char *address = choose_address(core->conf, job);
	struct errand *letter =
		errand_add(core, ERRAND_MAIL, core->conf->jobs.mail_program,
			   xasprintf("the mail \"%s\" to %s was not sent", subject, address));

	letter->timeout = TIMEOUT_SECONDS;
	strings_add(&letter->command, xstrdup("-s"));
	strings_add(&letter->command, subject);
	strings_add(&letter->command, address);
	job_add_variables(core->conf, job, "mail_slurmctld", &letter->environment);
	strings_add(&letter->environment, xasprintf("SLURM_JOB_MAIL_TYPE=%s", type));
	strings_add(&letter->environment, xasprintf("SLURM_JOB_STATE=%s", state_name(job->state)));
	strings_add(&letter->environment, xasprintf("SLURM_JOB_RUN_TIME=%s", used));
}

static void post_with_run_time(struct core *core, const struct job *job, const char *type,
			       const char *more)
{
	AUTO_FREE char *used = format_time(job_run_time(job, core->now.wall));
	AUTO_FREE char *details = xasprintf(", Run time %s%s", used, more);

	post(core, job, type, details);
}

static void note_start(struct core *core, const struct job *job)
{
	AUTO_FREE char *waited = format_time(job->started - job->submitted);
	AUTO_FREE char *details = xasprintf(", Queued time %s", waited);

	if (!goes_by_array(job)) {
		post(core, job, "Began", details);
	} else if (!job->part->array->has_begun) {
		job->part->array->has_begun = true;
		array_save(core, job->part->array);
		post(core, job, "Began", "");
	}
}

static bool is_failure(Yh__JobState state)
{
	return state != YH__JOB_STATE__JOB_COMPLETED && state != YH__JOB_STATE__JOB_CANCELLED;
}

static int exit_code(const struct job *job)
{
	return WEXITSTATUS(job->wait_status);
}

/* Of the tasks that have been forgotten, it is only known whether all of them completed. */
static void note_end_of_array(struct core *core, const struct job *job)
{
	const struct array *array = job->part->array;
	int least = exit_code(job), most = least;
	bool is_mixed = false, has_failed = false, has_cancelled = false;

	LIST_FOR_EACH(struct part, part, &array->parts[STAGE_DONE], item) {
		if (part->job->superseded)
			continue;
		least = MIN(least, exit_code(part->job));
		most = MAX(most, exit_code(part->job));
		is_mixed |= part->job->state != job->state;
		has_failed |= is_failure(part->job->state);
		has_cancelled |= part->job->state == YH__JOB_STATE__JOB_CANCELLED;
	}
	if (array->has_failed && !has_failed && !has_cancelled)
		has_failed = is_mixed = true;
	AUTO_FREE char *details = xasprintf(
		", %s, ExitCode [%d-%d]", is_mixed ? "Mixed" : state_name(job->state), least, most);

	if (has_failed && wants(job, MAIL(FAIL)))
		post(core, job, "Failed", details);
	else if ((is_mixed || !has_failed) && wants(job, MAIL(END)))
		post(core, job, "Ended", details);
}

static void note_end(struct core *core, const struct job *job)
{
	bool has_failed = is_failure(job->state);
	AUTO_FREE char *more =
		xasprintf(", %s, ExitCode %d", state_name(job->state), exit_code(job));

	if (!goes_by_array(job) && wants(job, has_failed ? MAIL(FAIL) : MAIL(END)))
		post_with_run_time(core, job, has_failed ? "Failed" : "Ended", more);
	else if (goes_by_array(job) && array_is_over(job->part->array))
		note_end_of_array(core, job);
}

void mail_note_event(struct core *core, const struct job *job, enum job_event event)
{
	if (!job_terms(job)->mail_types)
		return;
	if (event == JOB_STARTED && wants(job, MAIL(BEGIN)))
		note_start(core, job);
	else if (event == JOB_CONCLUDED && !job->superseded)
		note_end(core, job);
	else if (event == JOB_STRANDED_BY_DEPENDENCY && wants(job, MAIL(INVALID_DEPEND)))
		post(core, job, "Invalid dependency", "");
	else if (event == JOB_REQUEUED && wants(job, MAIL(REQUEUE)) && !goes_by_array(job))
		post_with_run_time(core, core_find_run(core, job->id, job->run - 1), "Requeued",
				   "");
}

void mail_remind(struct core *core, const struct job *job, int percent)
{
	AUTO_FREE char *type = percent < 100 ? xasprintf("Reached %d%% of time limit", percent)
					     : xstrdup("Reached time limit");

	if (!goes_by_array(job))
		post_with_run_time(core, job, type, "");
}
