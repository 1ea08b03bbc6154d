/*
 * A partition's queue and its nodes. The job that is blocked at the head of a queue has a lien on
 * the nodes that it could use: no job that ranks below it gets them through another partition.
 */
#include "ctl/core/job/job.h"
#include "ctl/core/queue/queue.h"

static int lightest_first(const void *left, const void *right, void *core_nodes)
{
	const struct node *nodes = core_nodes;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	if (node_weight(&nodes[a]) != node_weight(&nodes[b]))
		return node_weight(&nodes[a]) < node_weight(&nodes[b]) ? -1 : 1;
	return (a > b) - (a < b);
}

void queue_survey(const struct core *core, struct queue *queue)
{
	bool is_sorted = true;

	queue->is_intact = true;
	for (const uint32_t *index = queue->nodes; index < queue->nodes + queue->node_count;
	     index++) {
		const struct node *node = &core->nodes[*index];

		queue->is_intact &= node_is_expected(node) && !node->edit.active_features;
		if (index > queue->nodes && lightest_first(index - 1, index, core->nodes) > 0)
			is_sorted = false;
	}
	if (!is_sorted)
		qsort_r(queue->nodes, queue->node_count, sizeof(*queue->nodes), lightest_first,
			core->nodes);
}

void queue_configure(const struct core *core, struct queue *queue,
		     const struct conf_partition *partition)
{
	free(queue->nodes);
	queue->partition = partition;
	queue->node_count = 0;
	queue->nodes = xcalloc(bitmap_count(partition->nodes), sizeof(*queue->nodes));
	BITMAP_FOR_EACH(node, partition->nodes)
		queue->nodes[queue->node_count++] = node;
	queue_survey(core, queue);
}

void queue_dismantle(struct queue *queue)
{
	bitmap_destroy(queue->lien);
	free(queue->sidings);
	free(queue->nodes);
}

bool queue_is_scheduled(const struct queue *queue)
{
	return queue->partition->state == PARTITION_UP ||
	       queue->partition->state == PARTITION_DRAIN;
}

bool queue_is_overlapped(const struct core *core, const struct queue *queue)
{
	for (const struct queue *other = core->queues;
	     other < core->queues + core->conf->partition_count; other++)
		if (other != queue &&
		    bitmap_intersects(other->partition->nodes, queue->partition->nodes))
			return true;
	return false;
}

bool queue_has_lien_against(const struct queue *queue, const struct ticket *ticket)
{
	return queue != ticket->queue && queue->lien && queue->blocker &&
	       queue->blocker->job->id != ticket->job->id &&
	       ticket_precedes(queue->blocker, ticket) &&
	       bitmap_intersects(queue->lien, ticket->queue->partition->nodes);
}

struct bitmap *ticket_withheld_nodes(const struct core *core, const struct ticket *ticket)
{
	struct bitmap *withheld = NULL;

	for (const struct queue *queue = core->queues;
	     queue < core->queues + core->conf->partition_count; queue++) {
		if (!queue_has_lien_against(queue, ticket))
			continue;
		if (withheld)
			bitmap_or(withheld, queue->lien);
		else
			withheld = bitmap_copy(queue->lien);
	}
	return withheld;
}

bool ticket_fits_now(const struct core *core, const struct ticket *ticket,
		     struct selection *selection)
{
	AUTO(bitmap) withheld = ticket_withheld_nodes(core, ticket);

	if (!withheld)
		return job_fit(core, ticket->job, OUTLOOK_NOW, selection);
	struct job confined = *ticket->job;

	if (confined.filter.excluded)
		bitmap_or(withheld, confined.filter.excluded);
	confined.filter.excluded = withheld;
	return job_fit(core, &confined, OUTLOOK_NOW, selection);
}
