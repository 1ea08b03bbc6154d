/* Making and destroying the core. */
#include "ctl/core/core.h"

#include "ctl/core/job/job.h"
#include "ctl/core/step/step.h"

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

struct core *core_create(const struct conf *conf, struct instant now)
{
	struct core *core = NEW(struct core);

	core->conf = conf;
	core->now = now;
	core->next_job = conf->first_job_id;
	core->journal.next_key = YH__STORE__KEY__KEY_FIRST_JOB;
	core->lease_salt = index_mix(now.steady) ^ now.wall;

	core->nodes = xcalloc(conf->node_count, sizeof(*core->nodes));
	for (uint32_t i = 0; i < conf->node_count; i++) {
		const struct conf_node *node = &conf->nodes[i];

		core->nodes[i] =
			(struct node){.conf = node, .heard_at = now.steady, .next_ping = NEVER};
		if (node->down)
			core_bar_node(core, i, node->reason ? node->reason : "Set in slurm.conf");
	}
	core->next_round = now.steady;
	core->node_alarm.kind = ALARM_NODES;
	agenda_set(&core->agenda, &core->node_alarm, core->next_round);

	core->queues = xcalloc(conf->partition_count, sizeof(*core->queues));
	for (uint32_t i = 0; i < conf->partition_count; i++)
		queue_init(&core->queues[i], conf, &conf->partitions[i]);
	return core;
}

static void destroy_jobs(struct core *core)
{
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		LIST_FOR_EACH(struct step, step, &job->waiting_steps, item)
			step_destroy(step);
		LIST_FOR_EACH(struct step, step, &job->started_steps, item)
			step_destroy(step);
		job_destroy(job);
	}
}

void core_destroy(struct core *core)
{
	if (!core)
		return;
	destroy_jobs(core);
	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		free(core->nodes[i].down);
		free(core->nodes[i].barred);
		free(core->nodes[i].paths);
		free(core->nodes[i].refusal);
	}
	for (uint32_t i = 0; i < core->conf->partition_count; i++)
		free(core->queues[i].nodes);
	index_release(&core->job_index);
	index_release(&core->step_index);
	index_release(&core->lease_index);
	agenda_release(&core->agenda);
	buffer_release(&core->remarks);
	free(core->journal.deleted);
	free(core->queues);
	free(core->nodes);
	free(core);
}
