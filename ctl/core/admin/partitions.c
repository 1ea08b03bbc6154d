/* The event by which an administrator creates, changes or deletes a partition (manual, §10.1). */
#include <string.h>

#include "ctl/core/admin/admin.h"
#include "ctl/core/admin/edits.h"
#include "ctl/core/configure.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/limits.h"
#include "ctl/core/support/text.h"

_Static_assert((int)PARTITION_CREATE == YH__EDIT_PARTITION__CHANGE__CREATE &&
		       (int)PARTITION_UPDATE == YH__EDIT_PARTITION__CHANGE__UPDATE &&
		       (int)PARTITION_DELETE == YH__EDIT_PARTITION__CHANGE__DELETE,
	       "changes travel under their own numbers");

enum { MOST_SETTINGS = 256 };

static int check_request(const Yh__EditPartition *request, struct error *error)
{
	if ((unsigned)request->change > PARTITION_DELETE)
		return FAIL(error, EINVAL, "The controller does not know that kind of change");
	if (request->n_settings > MOST_SETTINGS)
		return FAIL(error, E2BIG, "At most %d settings can be given at once",
			    MOST_SETTINGS);
	for (size_t i = 0; i < request->n_settings; i++)
		if (text_check_length(request->settings[i], LIMIT_NODE_LIST, "A setting", error) <
		    0)
			return -E2BIG;
	return text_check_length(request->name, LIMIT_NAME, "The partition's name", error);
}

static bool is_in(const struct job *job, const char *name)
{
	for (uint32_t i = 0; job->components && i < job->components->count; i++)
		if (text_list_has(job_partition(job->components->each[i]), name))
			return true;
	return text_list_has(job_partition(job), name);
}

static int check_empty(const struct core *core, const char *name, struct error *error)
{
	AUTO_RANGESET struct rangeset ids = {0};

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (!state_has_ended(job->state) && is_in(job, name))
			rangeset_add(&ids, job->id);
	if (!ids.count)
		return 0;
	AUTO_FREE char *jobs = text_name_jobs(&ids);

	return FAIL(
		error, EBUSY,
		"Partition is in use: %s has %s. Give it State=DRAIN until it is empty, or have "
		"its jobs fail with Force=yes",
		name, jobs);
}

static bool waits_elsewhere(const struct core *core, const struct job *job, const char *name)
{
	AUTO_FREE char *names = xstrdup(job_partition(job));

	for (char *rest = names, *each; !job->components && (each = strsep(&rest, ","));)
		if (strcmp(each, name) != 0 && conf_find_partition(core->conf, each) >= 0)
			return true;
	return false;
}

static void fail_jobs(struct core *core, const char *name, const char *by)
{
	AUTO_FREE char *why = xasprintf("failed because %s deleted partition %s", by, name);

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (!state_has_ended(job->state) && is_in(job, name) &&
		    !waits_elsewhere(core, job, name))
			job_end(core, job, YH__JOB_STATE__JOB_FAILED,
				YH__STORE__REASON__PARTITION_DOWN, why);
}

static void remark(struct core *core, const Yh__EditPartition *request, const char *by)
{
	static const char *const verbs[] = {
		[PARTITION_CREATE] = "created",
		[PARTITION_UPDATE] = "updated",
		[PARTITION_DELETE] = "deleted",
	};
	AUTO_BUFFER struct buffer settings = {0};

	for (size_t i = 0; i < request->n_settings; i++)
		buffer_printf(&settings, "%s %s", i ? "" : ":", request->settings[i]);
	journal_remark(core, "%s %s partition %s%s", by, verbs[request->change], request->name,
		       buffer_text(&settings));
}

int core_edit_partition(struct core *core, const Yh__EditPartition *request, const uint8_t *token,
			const char *by, struct error *error)
{
	const struct partition_edit asked = {
		.name = request->name,
		.change = (enum partition_change)request->change,
		.settings = {.items = request->settings, .count = request->n_settings},
	};

	if (edits_know_token(core, token))
		return 0;
	int result = check_request(request, error);

	if (result == 0 && asked.change == PARTITION_DELETE && !request->force &&
	    conf_find_partition(core->conf, asked.name) >= 0)
		result = check_empty(core, asked.name, error);
	if (result == 0)
		result = partition_edits_add(&core->edits.partitions, core->conf, &asked, error);
	if (result < 0)
		return result;
	remark(core, request, by);
	edits_commit(core, token);
	if (asked.change == PARTITION_DELETE)
		fail_jobs(core, asked.name, by);
	if (asked.change == PARTITION_UPDATE)
		configure_apply_update(core, conf_find_partition(core->conf, asked.name));
	else
		configure_apply_edits(core);
	return 0;
}
