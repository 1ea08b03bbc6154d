/*
 * Pings, silence and DOWN (manual, §2.2.5). Every node is pinged three times in SlurmdTimeout, and
 * a silent one sooner, with pauses that double. One alarm serves them all.
 */
#include "ctl/core/effects/journal.h"
#include "ctl/core/node/doubt.h"
#include "ctl/core/node/node.h"
#include "ctl/core/node/power.h"
#include "ctl/core/support/text.h"

/* Extra pings fall on multiples of this, so that many share a tree. */
#define TICK (250 * MILLISECOND)
/* The longest pause for a silent node where SlurmdTimeout=0 has turned the rounds off. */
#define LONGEST_PAUSE (100 * SECOND)
#define INQUIRY_INTERVAL SECOND

static int64_t round_interval(const struct core *core)
{
	return core->conf->node_timeout ? core->conf->node_timeout * SECOND / 3 : LONGEST_PAUSE;
}

/* It is neither pinged nor missed. */
static bool is_asleep(const struct node *node)
{
	return node->power == POWER_SAVE ? node_is_unused(node) : node->slumber.program_is_due;
}

static int64_t down_deadline(const struct core *core, const struct node *node)
{
	if (!node->silent || node->down || !core->conf->node_timeout || is_asleep(node) ||
	    node_is_wakeable(node))
		return NEVER;
	return roundup(node->silent_since + core->conf->node_timeout * SECOND, TICK);
}

static int64_t next_deadline(const struct core *core, const struct node *node)
{
	int64_t ping = node->ping == PING_NONE ? node->next_ping : NEVER;

	return MIN(MIN(down_deadline(core, node), doubt_deadline(node)), ping);
}

static void reconsider(struct core *core, const struct node *node)
{
	agenda_set_by(&core->agenda, &core->node_alarm, next_deadline(core, node));
}

static void set_down(struct core *core, struct node *node, const char *reason)
{
	if (!text_replace(&node->down, reason))
		return;
	node_note_change(core);
	if (!node->barred) {
		node->down_since = core->now.wall;
		journal_remark(core, "node %s is down: %s", node->conf->name, reason);
	}
	node_fail_jobs(core, node, reason);
}

/* With ReturnToService=0 it stays DOWN, for the same reason and since the same time. */
static void lift_down(struct core *core, struct node *node)
{
	struct mark *mark = &node->marks[MARK_DOWN];

	if (!node->down)
		return;
	if (core->conf->life.return_to_service == RETURN_NEVER && !mark->reason)
		*mark = (struct mark){.reason = TAKE(node->down), .since = node->down_since};
	free(TAKE(node->down));
	node_note_change(core);
}

void node_forgive_silence(struct core *core, struct node *node)
{
	if (!node->down)
		return;
	free(TAKE(node->down));
	node->silent_since = core->now.steady;
	node_note_change(core);
	reconsider(core, node);
}

void node_ping_now(struct core *core, struct node *node)
{
	node->next_ping = core->now.steady;
	node->backoff = 0;
	reconsider(core, node);
}

void node_set_power(struct core *core, struct node *node, enum power power)
{
	if (node->power == power)
		return;
	if (is_asleep(node))
		node->heard_at = node->silent_since = core->now.steady;
	power_note_change(core, node, power);
	node->power = power;
	core->nodes_changed = true;
	journal_save_edits(core);
	if (power == POWER_UP)
		node_ping_now(core, node);
}

void node_heard(struct core *core, struct node *node)
{
	bool has_failed = node->silent && node->known && node->power == POWER_ON;

	if (node->silent && (node->known || node->down))
		journal_remark(core, "node %s is responding", node->conf->name);
	if (!node->known) /* to start after the controller is no failure */
		doubt_drop(core, node);
	core->revived |= node->silent;
	core->nodes_changed |= node->silent;
	core->freed |= !node->known;
	if (!node->known)
		plan_note_change(core, node - core->nodes);
	node->known = true;
	node->silent = false;
	node->heard_at = core->now.steady;
	node->heard_order = core->order_count;
	node->next_ping = node->missed_reload ? roundup(core->now.steady, TICK) : NEVER;
	node->backoff = 0;
	lift_down(core, node);
	/* Before ResumeProgram, it is one that is still on its way down. */
	if (node->power == POWER_UP && !node->slumber.program_is_due)
		node_set_power(core, node, POWER_ON);
	free(TAKE(node->refusal));
	if (has_failed)
		doubt_raise(core, node, DOUBT_FAILED);
	reconsider(core, node);
}

static void set_silent(struct core *core, struct node *node)
{
	/* A node is not to blame for a time in which a stalled controller did not ask. */
	int64_t asked_since =
		core->now.steady - round_interval(core) - core->conf->message_timeout * SECOND;

	node->silent = true;
	doubt_raise(core, node, DOUBT_FAILED);
	node->silent_since = MAX(node->heard_at, asked_since);
	core->nodes_changed = true;
	if (node->known && node->power == POWER_ON)
		journal_remark(core, "node %s is not responding", node->conf->name);
}

static void plan_retry(const struct core *core, struct node *node)
{
	node->backoff = MIN(MAX(2 * node->backoff, TICK), round_interval(core));
	if (node->backoff < round_interval(core) || core->next_round == NEVER)
		node->next_ping =
			MIN(node->next_ping, roundup(core->now.steady + node->backoff, TICK));
}

void node_missed(struct core *core, struct node *node, bool was_ping)
{
	if (was_ping || !node->silent)
		plan_retry(core, node);
	if (!node->silent)
		set_silent(core, node);
	if (was_ping && node->refusal) {
		AUTO_FREE char *reason = xasprintf("Authentication failed: %s", node->refusal);

		set_down(core, node, reason);
	}
	reconsider(core, node);
}

void node_presume_silent(struct core *core, struct node *node)
{
	if (!node->silent)
		node->silent_since = core->now.steady;
	node->silent = true;
	core->nodes_changed = true;
	reconsider(core, node);
	if (core->next_round == NEVER)
		node_ping_now(core, node);
}

void node_ping_over(struct core *core, struct node *node)
{
	node->ping = PING_NONE;
	reconsider(core, node);
}

void node_start_rounds(struct core *core)
{
	core->next_round = core->now.steady;
	agenda_set(&core->agenda, &core->node_alarm, core->next_round);
}

void node_watch(struct core *core)
{
	int64_t now = core->now.steady;
	bool is_round = now >= core->next_round;

	if (is_round)
		core->next_round = core->conf->node_timeout ? now + round_interval(core) : NEVER;
	int64_t next = core->next_round;

	for (struct node *node = core->nodes; node < core->nodes + core->conf->node_count; node++) {
		if (now >= down_deadline(core, node))
			set_down(core, node, "Not responding");
		if (now >= doubt_deadline(node))
			doubt_drop(core, node);
		if (is_asleep(node))
			node->next_ping = NEVER;
		else if (node->ping == PING_NONE && (is_round || now >= node->next_ping)) {
			node->ping = PING_WANTED;
			node->next_ping = NEVER;
			core->pings_wanted = true;
		}
		next = MIN(next, next_deadline(core, node));
	}
	agenda_set(&core->agenda, &core->node_alarm, next);
}

/* Anyone can claim a node's name, so the claim counts only if a ping then fails too. */
void core_suspect_node(struct core *core, const char *name, const char *cause)
{
	int index = conf_find_node(core->conf, name);

	if (index < 0)
		return;
	struct node *node = &core->nodes[index];
	int64_t now = core->now.steady;

	text_replace(&node->refusal, cause);
	text_make_printable(node->refusal);
	if (node->next_ping <= MAX(now, node->next_inquiry))
		return;
	node->next_ping = MAX(now, node->next_inquiry);
	node->next_inquiry = node->next_ping + INQUIRY_INTERVAL;
	reconsider(core, node);
}

void core_bar_node(struct core *core, uint32_t index, const char *reason)
{
	struct node *node = &core->nodes[index];

	if (node->barred)
		return;
	node->barred = xstrdup(reason);
	node->down_since = core->now.wall;
	core->nodes_changed = true;
}
