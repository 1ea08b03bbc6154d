/*
 * A partition's queue and its nodes. The job that is blocked at the head of a queue has a lien on
 * the nodes that it could use: no job that ranks below it gets them through another partition.
 */
#include "ctl/core/job/job.h"
#include "ctl/core/preempt/rules.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"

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
	FOR_EACH_QUEUE(other, core)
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

static void withhold(struct bitmap **withheld, const struct bitmap *nodes)
{
	if (*withheld)
		bitmap_or(*withheld, nodes);
	else
		*withheld = bitmap_copy(nodes);
}

/* A displaced job must get its CPUs back, so only those that could displace it may have them. */
static struct bitmap *find_barred(const struct core *core, const struct job *job)
{
	struct bitmap *barred = reservations_bar(core, job);

	RANGESET_FOR_EACH(id, &core->displaced) {
		const struct job *displaced = core_find_job(core, id);

		if (!displaced || displaced->state != YH__JOB_STATE__JOB_SUSPENDED ||
		    job_may_preempt(core, job, displaced))
			continue;
		barred = barred ?: bitmap_create(core->conf->node_count);
		for (uint32_t i = 0; i < displaced->claim.count; i++)
			if (displaced->claim.shares[i].state == SHARE_IN_USE)
				bitmap_set(barred, displaced->claim.shares[i].node);
	}
	return barred;
}

struct bitmap *ticket_withheld_nodes(const struct core *core, const struct ticket *ticket)
{
	struct bitmap *withheld = find_barred(core, ticket->job);
	/* A plan knows better than a lien. */
	bool is_planned =
		core->vacancy && (core_backfills(core) || ticket->line == LINE_RESERVATIONS);

	FOR_EACH_QUEUE(queue, core)
		if (!is_planned && queue_has_lien_against(queue, ticket))
			withhold(&withheld, queue->lien);
	return withheld;
}

/* Without backfill only reservations are planned for, and liens do the rest. */
static bool has_planned_ahead(const struct core *core, const struct queue *queue,
			      const struct ticket *ticket)
{
	bool backfills = core_backfills(core) && job_sharing(ticket->job) < 2;

	for (uint32_t line = 0; line < queue_line_count(core, queue); line++) {
		const struct ticket *first = queue_first(queue, line);

		if (first && first->job != ticket->job &&
		    (backfills || line == LINE_RESERVATIONS) && ticket_precedes(first, ticket))
			return true;
	}
	return false;
}

bool ticket_must_defer(const struct core *core, const struct ticket *ticket)
{
	FOR_EACH_QUEUE(queue, core)
		if (has_planned_ahead(core, queue, ticket) &&
		    (job_terms(ticket->job)->licenses ||
		     bitmap_intersects(queue->partition->nodes, ticket->queue->partition->nodes)))
			return true;
	return false;
}

bool ticket_fits_aside(const struct core *core, const struct ticket *ticket,
		       struct selection *selection)
{
	if (job_terms(ticket->job)->licenses)
		return false;
	AUTO(bitmap) withheld = ticket_withheld_nodes(core, ticket);

	FOR_EACH_QUEUE(queue, core)
		if (has_planned_ahead(core, queue, ticket))
			withhold(&withheld, queue->partition->nodes);
	return job_fit_without(core, ticket->job, OUTLOOK_NOW, withheld, selection);
}

bool ticket_fits_now(const struct core *core, const struct ticket *ticket,
		     struct selection *selection)
{
	AUTO(bitmap) withheld = ticket_withheld_nodes(core, ticket);

	return job_fit_without(core, ticket->job, OUTLOOK_NOW, withheld, selection);
}

bool ticket_fits_but_for_liens(const struct core *core, const struct ticket *ticket)
{
	AUTO_SELECTION struct selection selection = {0};
	bool has_any = false;

	FOR_EACH_QUEUE(queue, core)
		has_any |= queue_has_lien_against(queue, ticket);
	AUTO(bitmap) barred = has_any ? find_barred(core, ticket->job) : NULL;

	return has_any && job_fit_without(core, ticket->job, OUTLOOK_NOW, barred, &selection);
}
