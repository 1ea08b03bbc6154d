/* Which scripts to launch, and what follows from a node's answer. */
#include "ctl/core/batch/launch.h"

#include "base/text/date.h"
#include "ctl/core/effects/journal.h"

struct order *script_next_launch(struct core *core)
{
	while (core->scripts_due.count) {
		uint32_t id = core->scripts_due.ranges[0].first;
		const struct job *job = core_find_job(core, id);

		rangeset_remove(&core->scripts_due, id);
		if (!script_is_wanted(job))
			continue;
		struct order *order = NEW(struct order);

		order->kind = ORDER_LAUNCH;
		order->job = job->id;
		order->run = job->run;
		return order;
	}
	return NULL;
}

/* If this is lost, the next controller launches the script again, and the node knows better. */
void core_script_launched(struct core *core, const struct order *order)
{
	struct job *job = core_find_run(core, order->job, order->run);

	if (!script_is_wanted(job))
		return;
	job->launched = true;
	journal_save(core, &job->record, CHANGES_LAZY);
}

/* A node that has run the script refuses it too, so it takes a ping to tell. */
void core_script_missed(struct core *core, const struct order *order)
{
	const struct job *job = core_find_run(core, order->job, order->run);
	struct node *node = script_is_wanted(job) ? &core->nodes[job_first_share(job)->node] : NULL;

	if (node && !node->silent && node->ping == PING_NONE) {
		node->ping = PING_WANTED;
		core->pings_wanted = true;
	}
}

static const char *name_cause(const struct job *job)
{
	switch (job->state) {
	case YH__JOB_STATE__JOB_CANCELLED:
		return "";
	case YH__JOB_STATE__JOB_TIMEOUT:
	case YH__JOB_STATE__JOB_DEADLINE:
		return " DUE TO TIME LIMIT";
	case YH__JOB_STATE__JOB_NODE_FAIL:
		return " DUE TO NODE FAILURE";
	case YH__JOB_STATE__JOB_REQUEUED:
	case YH__JOB_STATE__JOB_PREEMPTED:
		return job_course(job)->grace_end ? " DUE TO PREEMPTION" : " DUE TO JOB REQUEUE";
	default:
		return NULL;
	}
}

/* Programs look for these words. */
char *script_farewell(const struct core *core, const struct job *job)
{
	const char *cause = job && job->script && job->claim.count ? name_cause(job) : NULL;
	char date[DATE_TEXT_SIZE];

	if (!cause)
		return NULL;
	return xasprintf("*** JOB %u ON %s CANCELLED AT %s%s ***", job->id,
			 core->nodes[job_first_share(job)->node].conf->name,
			 date_format(job->ended / SECOND, date), cause);
}
