/* Reads the values of an update into its draft, with the rules on who may set which. */
#include <string.h>

#include "base/text/duration.h"
#include "base/text/number.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/manage/fields.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/support/text.h"
#include "wire/mail.h"
#include "wire/message.h"

enum { USUAL_NICE = 100, MOST_NICE = INT32_MAX - 2 };

static bool is_privileged(const struct change *change)
{
	return change->draft->deed->manager->administrator;
}

int change_text(const struct change *change, struct error *error UNUSED)
{
	text_replace(change->field, *change->value ? change->value : NULL);
	return 0;
}

int change_count(const struct change *change, struct error *error)
{
	uint64_t count = 0;
	int result = number_parse(change->value, 1, INT32_MAX, &count, error);

	*(uint32_t *)change->field = count;
	*change->has = true;
	return result;
}

/* A job asks for tasks and not for CPUs, so this sets as many tasks as have that many. */
int change_cpus(const struct change *change, struct error *error)
{
	Yh__Demand *demand = change->draft->request->demand;
	uint32_t each = demand->has_cpus_per_task ? MAX(demand->cpus_per_task, 1) : 1;
	int result = change_count(change, error);

	if (result == 0 && demand->tasks % each)
		return FAIL(
			error, EINVAL,
			"Each task has %u CPUs: give a multiple of that, or set CPUsPerTask first",
			each);
	demand->tasks /= each;
	return result;
}

int change_megabytes(const struct change *change, struct error *error)
{
	uint64_t amount = 0;
	int result = number_parse_megabytes(change->value, &amount, error);

	if (result == 0 && amount > UINT32_MAX)
		return FAIL(error, ERANGE, "it is over %u megabytes", UINT32_MAX);
	*(uint32_t *)change->field = amount;
	*change->has = true;
	return result;
}

int change_flag(const struct change *change, struct error *error)
{
	static const char *const words[] = {"NO", "YES", "0", "1", "FALSE", "TRUE"};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(change->value, words[i]) == 0) {
			*(protobuf_c_boolean *)change->field = i % 2;
			*change->has = true;
			return 0;
		}
	}
	return FAIL(error, EINVAL, "'%.64s' is not YES, NO, 1 or 0", change->value);
}

static int check_moment(const struct change *change, struct error *error)
{
	if (change->setting->has_moment && change->setting->moment > 0)
		return 0;
	return FAIL(error, EINVAL,
		    "'%.64s' is not a time such as 16:00, now+1hour or 2030-01-31T08:00",
		    change->value);
}

int change_moment(const struct change *change, struct error *error)
{
	*(int64_t *)change->field = change->setting->moment;
	*change->has = change->setting->has_moment;
	return *change->value ? check_moment(change, error) : 0;
}

int change_name(const struct change *change, struct error *error)
{
	char **name = &change->draft->request->demand->name;

	text_replace(name, change->value);
	text_make_printable(*name);
	return **name ? 0 : FAIL(error, EINVAL, "it is empty");
}

int change_partition(const struct change *change, struct error *error UNUSED)
{
	text_replace(&change->draft->request->partition, *change->value ? change->value : NULL);
	change->draft->is_moved = true;
	return 0;
}

int change_directory(const struct change *change, struct error *error)
{
	text_replace(&change->draft->request->work_directory, change->value);
	return *change->value == '/' ? 0 : FAIL(error, EINVAL, "it needs an absolute path");
}

int change_dependency(const struct change *change, struct error *error UNUSED)
{
	change->draft->dependency = change->value;
	return 0;
}

int change_nodes(const struct change *change, struct error *error)
{
	Yh__Demand *demand = change->draft->request->demand;
	AUTO_FREE char *text = xstrdup(change->value);
	char *rest = text;
	uint64_t least = 0, most = 0;
	int result = number_parse(strsep(&rest, "-"), 1, INT32_MAX, &least, error);

	if (result == 0 && rest)
		result = number_parse(rest, least, INT32_MAX, &most, error);
	change->draft->is_resized = true;
	MESSAGE_SET(demand, min_nodes, least);
	MESSAGE_SET(demand, max_nodes, most ?: least);
	return result;
}

int change_node_list(const struct change *change, struct error *error)
{
	change->draft->is_resized = true;
	return change_text(change, error);
}

/* The new way of asking for memory replaces the old. */
int change_memory(const struct change *change, struct error *error)
{
	Yh__Demand *demand = change->draft->request->demand;

	demand->has_memory_per_node = demand->has_memory_per_cpu = demand->has_memory_per_gpu =
		false;
	demand->memory_per_node = demand->memory_per_cpu = demand->memory_per_gpu = 0;
	return change_megabytes(change, error);
}

int change_sharing(const struct change *change, struct error *error)
{
	Yh__Demand *demand = change->draft->request->demand;
	int result = change_flag(change, error);

	MESSAGE_SET(demand, exclusive, !demand->oversubscribe);
	return result;
}

int change_throttle(const struct change *change, struct error *error)
{
	uint64_t count = 0;

	if (!change->draft->deed->job->part)
		return FAIL(error, EINVAL, "the job is no array");
	int result = number_parse(change->value, 0, INT32_MAX, &count, error);

	change->draft->throttle = count;
	return result;
}

int change_mail_types(const struct change *change, struct error *error)
{
	Yh__Terms *terms = change->draft->request->terms;

	MESSAGE_SET(terms, mail_types, 0);
	return mail_types_parse(change->value, &terms->mail_types, error);
}

/*
 * A started job may be given more than its partition allows. It asks for no more than that, though,
 * so that it is not turned away if it is requeued.
 */
static int set_time_limit(const struct change *change, int64_t seconds, struct error *error)
{
	struct draft *draft = change->draft;
	const struct job *job = draft->deed->job;
	bool has_started = job_phase(job) != WHEN_PENDING;
	bool is_for_step = draft->deed->target->has_step; /* which its job's limit still bounds */

	if (seconds <= 0 || (seconds > INT32_MAX && seconds != DURATION_UNLIMITED))
		return FAIL(error, EINVAL, "it would leave the job %s",
			    seconds <= 0 ? "no time" : "more time than can be counted");
	if (has_started && seconds > draft->time_limit && !is_for_step && !is_privileged(change))
		return FAIL(error, EACCES,
			    DENIED ": only an administrator may raise the time limit of a job that "
				   "has started");
	draft->time_limit = seconds;
	if (has_started && job->queue)
		seconds = MIN(seconds, job->queue->partition->max_time);
	MESSAGE_SET(draft->request->demand, time_limit, seconds);
	return 0;
}

int change_time_limit(const struct change *change, struct error *error)
{
	struct draft *draft = change->draft;
	const char *text = change->value;
	int sign = change->setting->sign;
	uint32_t seconds = 0;

	if (!sign && (*text == '+' || (*text == '-' && strcmp(text, "-1") != 0)))
		sign = *text++ == '+' ? 1 : -1;
	int result = duration_parse(text, &seconds, error);

	if (result < 0)
		return result;
	if (!sign)
		return set_time_limit(change, seconds ?: DURATION_UNLIMITED, error);
	if (draft->time_limit == DURATION_UNLIMITED || seconds == DURATION_UNLIMITED)
		return FAIL(error, EINVAL, "nothing can be added to UNLIMITED, or taken from it");
	return set_time_limit(change, draft->time_limit + (sign > 0 ? 1 : -1) * (int64_t)seconds,
			      error);
}

int change_end_time(const struct change *change, struct error *error)
{
	const struct deed *deed = change->draft->deed;
	int64_t now = deed->core->now.wall, end = change->setting->moment;
	int result = check_moment(change, error);

	if (result < 0)
		return result;
	if (end < now - SECOND)
		return FAIL(error, EINVAL, "it is in the past");
	return set_time_limit(change, howmany(end - now + job_run_time(deed->job, now), SECOND),
			      error);
}

static int check_rise(const struct change *change, struct error *error)
{
	const struct draft *draft = change->draft;
	const struct deed *deed = draft->deed;

	if (is_privileged(change) || job_weigh(deed->core, deed->job, draft->request->terms) <=
					     job_weigh(deed->core, deed->job, job_terms(deed->job)))
		return 0;
	return FAIL(error, EACCES, DENIED ": only an administrator may raise a job's priority");
}

/* A user may take back some of a job's niceness, but not a priority that was set for it. */
int change_nice(const struct change *change, struct error *error)
{
	Yh__Terms *terms = change->draft->request->terms;
	bool is_negative = *change->value == '-', was_fixed = terms->priority;
	uint64_t amount = USUAL_NICE;

	if (*change->value && number_parse(change->value + (is_negative || *change->value == '+'),
					   0, MOST_NICE, &amount, error) < 0)
		return -EINVAL;
	if (is_negative && amount && !is_privileged(change))
		return FAIL(error, EACCES,
			    DENIED ": only an administrator may set a negative Nice");
	MESSAGE_SET(terms, nice, is_negative ? -(int32_t)amount : (int32_t)amount);
	terms->has_priority = false;
	terms->priority = 0;
	return was_fixed ? check_rise(change, error) : 0;
}

int change_priority(const struct change *change, struct error *error)
{
	struct draft *draft = change->draft;
	Yh__Terms *terms = draft->request->terms;
	uint64_t priority = UINT32_MAX;

	if (strcasecmp(change->value, "0xFFFFFFFF") != 0 && strcmp(change->value, "-1") != 0 &&
	    number_parse(change->value, 0, UINT32_MAX, &priority, error) < 0)
		return -EINVAL;
	if (!priority) {
		draft->hold = hold_imposed(draft->deed, false);
		return 0;
	}
	draft->hold = YH__STORE__HOLD__NOT_HELD;
	terms->has_priority = priority != UINT32_MAX;
	terms->priority = terms->has_priority ? priority : 0;
	terms->has_nice = false;
	terms->nice = 0;
	return hold_check_release(draft->deed, error) ?: check_rise(change, error);
}
