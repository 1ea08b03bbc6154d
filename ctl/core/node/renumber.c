/*
 * Both tables are sorted by name, so the nodes that stay keep their order, and so do shares. Orders
 * that have left the core catch up by their names: see core_renumber_order.
 */
#include "ctl/core/node/renumber.h"

#include <string.h>

#include "base/set/hostlist.h"
#include "ctl/core/claim.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/job/job.h"
#include "ctl/core/job/tally.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

/* For each old index the new one, or NODE_GONE. NULL if nothing changes. */
static uint32_t *map_nodes(const struct conf *old, const struct conf *next)
{
	AUTO_FREE uint32_t *map = xcalloc(old->node_count + 1, sizeof(*map));
	bool differs = old->node_count != next->node_count;

	for (uint32_t i = 0; i < old->node_count; i++) {
		int index = conf_find_node(next, old->nodes[i].name);

		map[i] = index < 0 ? NODE_GONE : (uint32_t)index;
		differs |= map[i] != i;
	}
	return differs ? TAKE(map) : NULL;
}

/* A dead node is owed its last jobs' releases for ever, which must not keep it in the cluster. */
static bool is_needed(const struct core *core, const struct job *job, const struct share *share)
{
	return !state_has_ended(job->state) ||
	       (share_is_completing(core, share) && !node_down_reason(&core->nodes[share->node]));
}

int renumber_check(const struct core *core, const struct conf *conf, struct error *error)
{
	AUTO_FREE uint32_t *map = map_nodes(core->conf, conf);
	AUTO(bitmap) busy = bitmap_create(core->conf->node_count);
	AUTO_RANGESET struct rangeset ids = {0};

	if (!map)
		return 0;
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		for (uint32_t i = 0; i < job->claim.count; i++) {
			const struct share *share = &job->claim.shares[i];

			if (map[share->node] == NODE_GONE && is_needed(core, job, share)) {
				bitmap_set(busy, share->node);
				rangeset_add(&ids, job->id);
			}
		}
	}
	if (!ids.count)
		return 0;
	AUTO_FREE char *names = conf_format_nodes(core->conf, busy);
	AUTO_FREE char *jobs = text_name_jobs(&ids);

	return FAIL(error, EBUSY,
		    "%.400s cannot be removed while in use by %s: drain first, or set State=DOWN",
		    names, jobs);
}

/* Of a job that has ended, and so has no steps. The last release frees all of the shares. */
static void drop_gone_shares(struct core *core, struct job *job, const uint32_t *map)
{
	struct claim *claim = &job->claim;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < claim->count; i++)
		if (map[claim->shares[i].node] == NODE_GONE && claim->shares[i].state != SHARE_FREE)
			job_leave_node(core, job, &claim->shares[i]);
	for (uint32_t i = 0; i < claim->count; i++) {
		if (map[claim->shares[i].node] == NODE_GONE && claim->loans) {
			holding_release(&claim->loans[i].reserved);
			holding_release(&claim->loans[i].busy);
		}
		if (map[claim->shares[i].node] == NODE_GONE)
			continue;
		if (claim->loans)
			claim->loans[kept] = claim->loans[i];
		claim->shares[kept++] = claim->shares[i];
	}
	if (kept == claim->count)
		return;
	claim->count = kept;
	free(claim->nodes);
	claim->nodes = claim_format(core, claim);
	journal_save(core, &job->record, CHANGES_LAZY);
}

static void move_set(struct rangeset *set, const uint32_t *map)
{
	struct rangeset moved = {0};

	RANGESET_FOR_EACH(node, set)
		if (map[node] != NODE_GONE)
			rangeset_add(&moved, map[node]);
	rangeset_release(set);
	*set = moved;
}

static void move_bitmap(struct bitmap **bitmap, const uint32_t *map, uint32_t size)
{
	if (!*bitmap)
		return;
	AUTO(bitmap) old = *bitmap;

	*bitmap = bitmap_create(size);
	BITMAP_FOR_EACH(node, old)
		if (map[node] != NODE_GONE)
			bitmap_set(*bitmap, map[node]);
}

static void move_claim(struct claim *claim, const uint32_t *map)
{
	for (uint32_t i = 0; i < claim->count; i++)
		claim->shares[i].node = map[claim->shares[i].node];
}

static void move_step(struct step *step, const uint32_t *map, uint32_t size)
{
	move_claim(&step->claim, map);
	move_bitmap(&step->filter.required, map, size);
	move_bitmap(&step->filter.excluded, map, size);
}

static void move_steps(struct list *steps, const uint32_t *map, uint32_t size)
{
	LIST_FOR_EACH(struct step, step, steps, item) {
		move_step(step, map, size);
		for (uint32_t i = 0; i < step->component_count; i++)
			move_step(step->components[i], map, size);
	}
}

/* A job has a filter only while it is pending, and is then about to be admitted anew. */
static void move_job(struct job *job, const uint32_t *map, uint32_t size)
{
	move_claim(&job->claim, map);
	move_steps(&job->waiting_steps, map, size);
	move_steps(&job->started_steps, map, size);
	LIST_FOR_EACH(struct tally, tally, &job->tallies, item)
		move_set(&tally->nodes, map);
}

static void move_table(struct core *core, const struct conf *conf, const uint32_t *map)
{
	struct node *nodes = xcalloc(conf->node_count, sizeof(*nodes));
	uint32_t kept = 0;

	for (uint32_t i = 0; i < conf->node_count; i++)
		nodes[i] = node_newcomer(core);
	for (uint32_t i = 0; i < core->conf->node_count; i++) {
		if (map[i] == NODE_GONE)
			node_release(&core->nodes[i]);
		else
			nodes[map[i]] = core->nodes[i];
		kept += map[i] != NODE_GONE;
	}
	/* None can relay a launch to a newcomer until it has the new addresses, as its answer
	 * shows. */
	for (uint32_t i = 0; kept < conf->node_count && i < conf->node_count; i++)
		nodes[i].known &= nodes[i].silent;
	free(core->nodes);
	core->nodes = nodes;
}

static void remark(struct core *core, const struct conf *in, const struct conf *not_in,
		   const char *verb)
{
	AUTO(hostlist) names = hostlist_create();

	for (uint32_t i = 0; i < in->node_count; i++)
		if (conf_find_node(not_in, in->nodes[i].name) < 0)
			hostlist_append(names, in->nodes[i].name);
	AUTO_FREE char *text = hostlist_format(names);

	if (*text)
		journal_remark(core, "nodes %s: %s", verb, text);
}

/* This may conclude jobs, whose observers must find the core whole. */
void renumber_vacate(struct core *core, const struct conf *conf)
{
	AUTO_FREE uint32_t *map = map_nodes(core->conf, conf);

	if (!map)
		return;
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		if (state_has_ended(job->state))
			drop_gone_shares(core, job, map);
}

void renumber_nodes(struct core *core, const struct conf *conf)
{
	AUTO_FREE uint32_t *map = map_nodes(core->conf, conf);

	if (!map)
		return;
	remark(core, conf, core->conf, "added");
	remark(core, core->conf, conf, "removed");
	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		move_job(job, map, conf->node_count);
	move_set(&core->suspects, map);
	move_table(core, conf, map);
	core->numbering++;
	/* A node that is added again later starts afresh. */
	journal_save_nodes(core, CHANGES_URGENT);
	node_note_change(core);
	node_start_rounds(core);
}

void core_renumber_order(const struct core *core, struct order *order)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (order->numbering == core->numbering || !order->names)
		return;
	order->numbering = core->numbering;
	hostlist_parse(order->names, &names, NULL);
	for (uint32_t place = 0; place < order->count; place++) {
		int index = conf_find_node(core->conf, hostlist_name(names, place, name));

		if (order->nodes[place] != NODE_GONE)
			order->nodes[place] = index < 0 ? NODE_GONE : (uint32_t)index;
	}
}

void core_trim_order(const struct core *core, struct order *order)
{
	uint32_t kept = 0;

	core_renumber_order(core, order);
	for (uint32_t place = 0; place < order->count; place++)
		if (order->nodes[place] != NODE_GONE)
			order->nodes[kept++] = order->nodes[place];
	if (kept == order->count)
		return;
	AUTO(hostlist) names = hostlist_create();

	order->count = kept;
	for (uint32_t place = 0; place < kept; place++)
		hostlist_append(names, core->conf->nodes[order->nodes[place]].name);
	free(order->names);
	order->names = hostlist_format(names);
}
