/* A job's course: the requests that it has obeyed, and the orders that its nodes are owed. */
#include "ctl/core/manage/course.h"

#include <string.h>

#include "ctl/core/effects/journal.h"
#include "wire/message.h"

/* Far more changes than one job gets between a request and its repeat. */
enum { REQUESTS_KEPT = 16 };

Yh__Store__Course *course_edit(struct job *job)
{
	if (!job->course)
		job->course = message_copy(job_course(job));
	return job->course;
}

void course_inherit(struct job *job, const struct job *original)
{
	Yh__Store__Course kept = YH__STORE__COURSE__INIT;

	kept.requests = job_course(original)->requests;
	kept.n_requests = job_course(original)->n_requests;
	if (kept.n_requests)
		job->course = message_copy(&kept);
}

static uint64_t abridge(const uint8_t *token)
{
	uint64_t half;

	memcpy(&half, token, sizeof(half));
	return half;
}

void course_note_request(struct job *job, const uint8_t *token)
{
	Yh__Store__Course *course = course_edit(job);
	size_t size = sizeof(*course->requests);

	if (course->n_requests < REQUESTS_KEPT)
		course->requests = xrealloc(course->requests, ++course->n_requests * size);
	memmove(course->requests + 1, course->requests, (course->n_requests - 1) * size);
	course->requests[0] = abridge(token);
}

bool course_has_seen(const struct job *job, const uint8_t *token)
{
	const Yh__Store__Course *course = job_course(job);

	for (size_t i = 0; i < course->n_requests; i++)
		if (course->requests[i] == abridge(token))
			return true;
	return false;
}

void duty_owe(struct core *core, struct job *job, enum duty duty)
{
	job->duties |= duty;
	rangeset_add(&core->duties_due, job->id);
}

void duties_renew(struct core *core, struct job *job)
{
	if (!job)
		return;
	if (job_course(job)->switches)
		duty_owe(core, job, DUTY_SUSPENSION);
	if (job_course(job)->owes_warning)
		duty_owe(core, job, DUTY_WARNING);
}

void duties_renew_all(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->running, item)
		duties_renew(core, job);
}

struct job *duty_take(struct core *core, enum duty *duty)
{
	while (core->duties_due.count) {
		uint32_t id = core->duties_due.ranges[core->duties_due.count - 1].end - 1;
		struct job *job = core_find_job(core, id);

		if (job && job->duties && !state_has_ended(job->state)) {
			*duty = job->duties & DUTY_SUSPENSION ?: DUTY_WARNING;
			job->duties &= ~*duty;
			return job;
		}
		rangeset_subtract(
			&core->duties_due,
			&(struct rangeset){.ranges = &(struct range){id, id + 1}, .count = 1});
	}
	return NULL;
}

void duty_note_warned(struct core *core, struct job *job)
{
	if (!job || !job_course(job)->owes_warning)
		return;
	job->course->owes_warning = false;
	journal_save(core, &job->record, CHANGES_URGENT);
}
