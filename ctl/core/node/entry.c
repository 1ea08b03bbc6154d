/* A node's entry in the core: its making, its line of the configuration, and its end. */
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

struct node node_newcomer(const struct core *core)
{
	return (struct node){
		.heard_at = core->now.steady, .idle_since = core->now.steady, .next_ping = NEVER};
}

void node_edit_lapse(struct node_edit *edit, const struct conf_node *then,
		     const struct conf_node *now)
{
	if (!text_equals(then->features, now->features)) {
		free(TAKE(edit->features));
		free(TAKE(edit->active_features));
	}
	if (then->weight != now->weight)
		edit->has_weight = false;
}

void node_configure(struct core *core, struct node *node, const struct conf_node *conf)
{
	const char *reason = conf->reason ?: "Set in slurm.conf";

	if (node->conf)
		node_edit_lapse(&node->edit, node->conf, conf);
	node->conf = conf;
	node->slumber.is_managed = conf_saves_power(core->conf);
	node->slumber.program_is_due &= node->slumber.is_managed;
	if (text_replace(&node->barred, conf->down ? reason : NULL) && conf->down)
		node->down_since = core->now.wall;
}

void node_release(struct node *node)
{
	holding_release(&node->held);
	crowd_release(&node->crowd);
	free(node->edit.features);
	free(node->edit.active_features);
	free(node->down);
	free(node->barred);
	free(node->boot_id);
	marks_release(node->marks);
	vitals_release(&node->vitals);
	free(node->paths);
	free(node->refusal);
}
