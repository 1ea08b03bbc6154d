/* What a node's going down means for its jobs. */
#include "ctl/core/manage/mishap.h"
#include "ctl/core/node/node.h"

void node_fail_jobs(struct core *core, const struct node *node, const char *reason)
{
	if (!node->running.users)
		return;
	LIST_FOR_EACH(struct job, job, &core->running, item)
		job_lose_node(core, job, node, reason);
}

void node_take_down(struct core *core, struct node *node, const char *reason, const char *user)
{
	mark_set(core, node, MARK_DOWN, reason, user);
	node_fail_jobs(core, node, node->marks[MARK_DOWN].reason);
}
