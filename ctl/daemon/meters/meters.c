/* Counts requests by type and by user, and jobs by what becomes of them. */
#include "ctl/daemon/meters/meters.h"

#include <string.h>

#include "ctl/core/batch/array.h"

void meters_reset(struct meters *meters, int64_t now)
{
	memset(meters, 0, sizeof(*meters));
	meters->since = now;
	yh__diagnosis__jobs__init(&meters->jobs);
}

static struct request_meter *meter_of_user(struct meters *meters, uint32_t uid)
{
	size_t place = index_mix(uid) % ARRAY_SIZE(meters->users);

	while (meters->users[place].is_taken && meters->users[place].uid != uid)
		place = (place + 1) % ARRAY_SIZE(meters->users);
	struct user_meter *user = &meters->users[place];

	if (!user->is_taken) {
		if (meters->user_count == METERED_USERS)
			return &meters->other_users;
		*user = (struct user_meter){.is_taken = true, .uid = uid};
		meters->user_count++;
	}
	return &user->requests;
}

static void add_work(struct request_meter *meter, enum request_work work, uint64_t duration)
{
	meter->count += work != REQUEST_CONTINUED;
	meter->refused += work == REQUEST_REFUSED;
	meter->total += duration;
	meter->longest = MAX(meter->longest, duration);
}

void meters_note_request(struct meters *meters, Yh__Request__BodyCase type, uint32_t uid,
			 enum request_work work, int64_t duration)
{
	add_work(&meters->types[(size_t)type < METERED_TYPES ? type : 0], work, duration);
	add_work(meter_of_user(meters, uid), work, duration);
}

static uint64_t *count_of_end(Yh__Diagnosis__Jobs *jobs, Yh__JobState state)
{
	if (state == YH__JOB_STATE__JOB_COMPLETED)
		return &jobs->completed;
	return state == YH__JOB_STATE__JOB_CANCELLED ? &jobs->cancelled : &jobs->failed;
}

void meters_note_job(struct meters *meters, const struct job *job, enum job_event event)
{
	Yh__Diagnosis__Jobs *jobs = &meters->jobs;

	if (event == JOB_SUBMITTED)
		jobs->submitted += job_size(job);
	else if (event == JOB_STARTED)
		jobs->started++;
	else if (event == JOB_REQUEUED)
		jobs->requeued += job_size(job);
	else if (event == JOB_CONCLUDED && !job->superseded)
		*count_of_end(jobs, job->state) += job_size(job);
}

void meters_note_turn(void *meters, int64_t duration)
{
	histogram_add(&((struct meters *)meters)->turns, duration);
}
