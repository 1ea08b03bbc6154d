/*
 * Putting a configuration into force, at the start or later. Running jobs keep what they have been
 * given. Pending ones are held against the new limits, as they are after a restart.
 */
#include "ctl/core/configure.h"

#include "conf/digest.h"
#include "ctl/core/backfill/backfill.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/clock.h"
#include "ctl/core/node/node.h"
#include "ctl/core/node/power.h"
#include "ctl/core/node/renumber.h"
#include "ctl/core/policy/policy.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "ctl/core/trigger/trigger.h"

void configure_reweigh(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->partition_count; i++)
		queue_configure(core, &core->queues[i], &core->conf->partitions[i]);
	priorities_expire(core);
}

static void make_queues(struct core *core)
{
	core->queues = xcalloc(core->conf->partition_count, sizeof(*core->queues));
	configure_reweigh(core);
	core->nodes_changed = true;
}

void configure_core(struct core *core, struct conf *conf)
{
	core->conf = conf;
	core->conf_digest = conf_digest(conf);
	node_plan_health_check(core);
	core->next_job = MAX(core->next_job, conf->first_job_id);
	for (uint32_t i = 0; i < conf->node_count; i++)
		node_configure(core, &core->nodes[i], &conf->nodes[i]);
	make_queues(core);
	policy_configure(core);
	reservations_configure(core);
	power_review(core);
}

void configure_release(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->partition_count; i++)
		queue_dismantle(&core->queues[i]);
	free(TAKE(core->queues));
}

static const char *find_removed(const struct conf *conf, const struct job *job)
{
	if (job->queue && conf_find_partition(conf, job->queue->partition->name) < 0)
		return job->queue->partition->name;
	for (uint32_t i = 0; i < job->ticket_count; i++)
		if (conf_find_partition(conf, job->tickets[i].queue->partition->name) < 0)
			return job->tickets[i].queue->partition->name;
	return NULL;
}

/* Otherwise a slip in a partition's name would cancel its whole queue. */
static int check_partitions(const struct core *core, const struct conf *conf, struct error *error)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		const char *removed = state_has_ended(job->state) ? NULL : find_removed(conf, job);

		if (removed)
			return FAIL(error, EBUSY,
				    "partition %s cannot be removed while job %u is in it: give it "
				    "State=DRAIN until it is empty",
				    removed, job->id);
	}
	return 0;
}

static void leave_queues(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		tickets_release(job);
	backfill_reset(core);
	configure_release(core);
}

static void find_queue(const struct core *core, struct job *job)
{
	int partition = conf_find_partition(core->conf, job_partition(job));

	job->queue = partition < 0 ? NULL : &core->queues[partition];
}

/* All have their queues before any can end, since that is told to others. `ended` may be NULL. */
static void rejoin_queues(struct core *core, struct rangeset *ended)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		find_queue(core, job);
		for (uint32_t i = 0; job->components && i < job->components->count; i++)
			find_queue(core, job->components->each[i]);
	}
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		if (job->state == YH__JOB_STATE__JOB_PENDING) {
			job_readmit(core, job);
			if (ended && state_has_ended(job->state))
				rangeset_add(ended, job->id);
		} else if (job->list == &core->finished) {
			job_plan_purge(core, job);
		} else if (job->list == &core->running) {
			job_plan_clock(core, job);
			job_recharge(core, job);
			limits_watch(core, job);
		}
	}
}

void configure_apply_edits(struct core *core)
{
	leave_queues(core);
	conf_apply_edits(core->conf, &core->edits.partitions);
	make_queues(core);
	rejoin_queues(core, NULL);
}

static bool are_same_memory(struct conf_memory a, struct conf_memory b)
{
	return a.amount == b.amount && a.per_cpu == b.per_cpu;
}

/* Whether a job that is admitted to one is sized the same in the other. */
static bool size_jobs_alike(const struct conf_partition *a, const struct conf_partition *b)
{
	return bitmap_is_subset(a->nodes, b->nodes) && bitmap_is_subset(b->nodes, a->nodes) &&
	       a->exclusive == b->exclusive && a->sharing == b->sharing &&
	       a->forces_sharing == b->forces_sharing && a->max_time == b->max_time &&
	       a->default_time == b->default_time && a->min_nodes == b->min_nodes &&
	       a->max_nodes == b->max_nodes && a->priority_tier == b->priority_tier &&
	       are_same_memory(a->default_memory, b->default_memory) &&
	       are_same_memory(a->max_memory, b->max_memory);
}

void configure_apply_update(struct core *core, uint32_t partition)
{
	struct conf_partition before = core->conf->partitions[partition];
	AUTO(bitmap) nodes = before.nodes = bitmap_copy(before.nodes);
	AUTO_FREE char *own_qos = xstrdup(before.own_qos);

	conf_apply_edits(core->conf, &core->edits.partitions);
	configure_reweigh(core);
	const struct conf_partition *after = &core->conf->partitions[partition];

	core->nodes_changed |= before.state != after->state;
	core->freed |= before.preempt_mode != after->preempt_mode;
	if (!size_jobs_alike(&before, after) || before.over_time_limit != after->over_time_limit ||
	    !text_equals(own_qos, after->own_qos))
		configure_apply_edits(core);
}

void configure_prune_edits(struct core *core)
{
	AUTO_STRINGS struct strings news = {0};

	partition_edits_prune(&core->edits.partitions, core->conf, &news);
	for (size_t i = 0; i < news.count; i++)
		journal_remark(core, "%s", news.items[i]);
	/* What has lapsed must not return with the old line. */
	journal_save_edits(core);
}

int core_reconfigure(struct core *core, struct conf *conf, struct rangeset *ended,
		     struct error *error)
{
	bool retimes_pings = conf->node_timeout != core->conf->node_timeout;

	conf_apply_edits(conf, &core->edits.partitions);
	int result = check_partitions(core, conf, error) ?: renumber_check(core, conf, error);

	if (result < 0)
		return result;
	renumber_vacate(core, conf);
	leave_queues(core);
	renumber_nodes(core, conf);
	configure_core(core, conf);
	configure_prune_edits(core);
	rejoin_queues(core, ended);
	idleness_plan(core);
	power_watch(core); /* even if that has been turned off: jobs may be waiting for it */
	triggers_note_reconfiguration(core);
	if (retimes_pings)
		node_start_rounds(core);
	core->reconfigured = MAX(core->now.wall, core->reconfigured + 1);
	return 0;
}
