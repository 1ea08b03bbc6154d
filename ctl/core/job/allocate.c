/* The event of a new job: who may submit where, and the job's id. */
#include <string.h>

#include "ctl/core/demand.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"

static int check_fields(const Yh__Allocate *request, struct error *error)
{
	if (text_check_length(request->partition, LIMIT_NAME, "The partition's name", error) < 0 ||
	    text_check_length(request->submit_host, LIMIT_NAME, "The host's name", error) < 0 ||
	    text_check_length(request->work_directory, LIMIT_PATH, "The working directory", error) <
		    0)
		return -E2BIG;
	return demand_check(request->demand, error);
}

static int find_queue(struct core *core, const char *name, struct queue **queue,
		      struct error *error)
{
	int index = conf_find_partition(core->conf, name);

	if (index < 0 && name)
		return FAIL(error, ENOENT, "Invalid partition name specified: %s", name);
	if (index < 0)
		return FAIL(error, ENOENT, "No partition specified or system default partition");
	*queue = &core->queues[index];
	return 0;
}

static bool list_has_word(const char *list, const char *word)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (length == strlen(word) && memcmp(list, word, length) == 0)
			return true;
	}
	return false;
}

static bool is_in_groups(const struct user *user, const char *groups)
{
	for (size_t i = 0; i < user->group_name_count; i++)
		if (list_has_word(groups, user->group_names[i]))
			return true;
	return false;
}

static int check_access(const struct conf_partition *partition, const struct user *user,
			struct error *error)
{
	bool is_root = user->identity->uid == 0;

	if (partition->root_only && !is_root)
		return FAIL(error, EACCES,
			    "Access/permission denied: partition %s is for root only",
			    partition->name);
	if (partition->disable_root_jobs && is_root)
		return FAIL(error, EACCES,
			    "Access/permission denied: partition %s takes no jobs from root",
			    partition->name);
	if (partition->allow_groups && !is_root && !is_in_groups(user, partition->allow_groups))
		return FAIL(
			error, EACCES,
			"Access/permission denied: partition %s is for the groups %s, and %s is "
			"in none of them",
			partition->name, partition->allow_groups, user->identity->user);
	if (partition->state == PARTITION_DRAIN || partition->state == PARTITION_INACTIVE)
		return FAIL(error, EPERM,
			    "Required partition not available (inactive or drain): %s takes no new "
			    "jobs",
			    partition->name);
	return 0;
}

/* A job that is only being remembered makes way for a new one. */
static int make_room(struct core *core, struct error *error)
{
	while (core->job_index.count >= core->conf->max_job_count) {
		struct job *oldest = LIST_FIRST_OF(&core->finished, struct job, item);

		if (!oldest)
			return FAIL(error, EAGAIN,
				    "The queue is full: MaxJobCount is %u. Try again later",
				    core->conf->max_job_count);
		job_purge(core, oldest);
	}
	return 0;
}

static uint32_t take_id(struct core *core)
{
	while (core->next_job == 0 || core_find_job(core, core->next_job))
		core->next_job++;
	return core->next_job++;
}

int core_allocate(struct core *core, const struct applicant *applicant, const struct user *user,
		  const Yh__Allocate *request, struct error *error)
{
	struct queue *queue = NULL;
	int result = check_fields(request, error);

	if (result >= 0)
		result = find_queue(core, request->partition, &queue, error);
	if (result >= 0)
		result = check_access(queue->partition, user, error);
	if (result < 0)
		return result;

	Yh__Allocate placed = *request;

	placed.partition = queue->partition->name;
	AUTO(job) job = job_create(&placed, user->identity);

	job->queue = queue;
	result = job_admit(core, job, error);
	if (result >= 0)
		result = make_room(core, error);
	if (result < 0)
		return result;

	/* The scheduling pass has it stored and its caller told, whether it starts or waits. */
	job->id = take_id(core);
	job->record.key = core->journal.next_key++;
	job->submitted = core->now.wall;
	job_enrol(core, job);
	lease_open_for(core, &job->lease, applicant);
	job_move(TAKE(job), &queue->jobs);
	return 0;
}
