/*
 * Putting a configuration into force, at the start or later. Running jobs keep what they have been
 * given. Pending ones are held against the new limits, as they are after a restart.
 */
#include "ctl/core/configure.h"

#include "conf/digest.h"
#include "ctl/core/job/job.h"
#include "ctl/core/node/node.h"
#include "ctl/core/queue/licenses.h"
#include "ctl/core/queue/queue.h"

static int lightest_first(const void *left, const void *right, void *conf_nodes)
{
	const struct conf_node *nodes = conf_nodes;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	if (nodes[a].weight != nodes[b].weight)
		return nodes[a].weight < nodes[b].weight ? -1 : 1;
	return (a > b) - (a < b);
}

static void queue_init(struct queue *queue, const struct conf *conf,
		       const struct conf_partition *partition)
{
	queue->partition = partition;
	queue->nodes = xcalloc(bitmap_count(partition->nodes), sizeof(*queue->nodes));
	BITMAP_FOR_EACH(node, partition->nodes)
		queue->nodes[queue->node_count++] = node;
	qsort_r(queue->nodes, queue->node_count, sizeof(*queue->nodes), lightest_first,
		conf->nodes);
}

void configure_core(struct core *core, const struct conf *conf)
{
	core->conf = conf;
	core->conf_digest = conf_digest(conf);
	node_plan_health_check(core);
	licenses_configure(core);
	core->next_job = MAX(core->next_job, conf->first_job_id);
	for (uint32_t i = 0; i < conf->node_count; i++)
		node_configure(core, &core->nodes[i], &conf->nodes[i]);
	core->queues = xcalloc(conf->partition_count, sizeof(*core->queues));
	for (uint32_t i = 0; i < conf->partition_count; i++)
		queue_init(&core->queues[i], conf, &conf->partitions[i]);
}

void configure_release(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->partition_count; i++)
		free(core->queues[i].nodes);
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

static void rejoin(struct core *core, struct job *job, struct rangeset *ended)
{
	int partition = conf_find_partition(core->conf, job_partition(job));

	job->queue = partition < 0 ? NULL : &core->queues[partition];
	if (job->state == YH__JOB_STATE__JOB_PENDING) {
		job_readmit(core, job);
		if (state_has_ended(job->state))
			rangeset_add(ended, job->id);
	} else if (job->list == &core->finished) {
		job_plan_purge(core, job);
	}
}

int core_reconfigure(struct core *core, const struct conf *conf, struct rangeset *ended,
		     struct error *error)
{
	bool retimes_pings = conf->node_timeout != core->conf->node_timeout;
	int result = check_partitions(core, conf, error);

	if (result < 0)
		return result;
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		tickets_release(job);
	configure_release(core);
	configure_core(core, conf);
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		rejoin(core, job, ended);
	if (retimes_pings)
		node_start_rounds(core);
	core->nodes_changed = true;
	core->reconfigured = MAX(core->now.wall, core->reconfigured + 1);
	return 0;
}
