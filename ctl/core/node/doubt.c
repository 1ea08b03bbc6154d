/*
 * Suspects: nodes that lately failed or were slow, and so relay for no other. The evidence is the
 * controller's own orders and the nodes' registrations, never anything from a user's step.
 */
#include "ctl/core/node/doubt.h"

#include "ctl/core/effects/journal.h"

#define MEMORY (600 * SECOND)

void doubt_raise(struct core *core, struct node *node, enum doubt doubt)
{
	node->doubt = doubt;
	/* On a whole second, so that the nodes of one incident share a wake-up. */
	node->doubt_ends = roundup(core->now.steady + MEMORY, SECOND);
	rangeset_add(&core->suspects, node - core->nodes);
	agenda_set_by(&core->agenda, &core->node_alarm, doubt_deadline(node));
}

void doubt_drop(struct core *core, struct node *node)
{
	if (node->doubt != DOUBT_NONE)
		rangeset_remove(&core->suspects, node - core->nodes);
	node->doubt = DOUBT_NONE;
}

int64_t doubt_deadline(const struct node *node)
{
	return node->doubt == DOUBT_NONE || node->silent ? NEVER : node->doubt_ends;
}

void core_note_slow_node(struct core *core, uint32_t index)
{
	struct node *node = &core->nodes[index];

	if (node->doubt == DOUBT_NONE)
		journal_remark(core, "node %s is slow to answer", node->conf->name);
	doubt_raise(core, node, DOUBT_SLOW);
}

void core_order_late(struct core *core, const struct order *order, uint32_t place)
{
	/* A daemon that was only just starting keeps its caller waiting through no fault. */
	if (core->nodes[order->nodes[place]].registered_order < order->number)
		core_note_slow_node(core, order->nodes[place]);
}
