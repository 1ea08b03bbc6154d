/* The event of a node daemon's registration. */
#include "ctl/core/batch/launch.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/limits.h"
#include "ctl/core/node/doubt.h"
#include "ctl/core/node/node.h"
#include "ctl/core/support/text.h"

/* A step that is missing from the request proves nothing: its launch may still be on the way. */
int core_register(struct core *core, const Yh__Register *request, struct error *error)
{
	if (text_check_length(request->node, LIMIT_NAME, "The node's name", error) < 0 ||
	    text_check_length(request->paths, LIMIT_NODE_PATHS, "The list of paths", error) < 0)
		return -E2BIG;
	int index = conf_find_node(core->conf, request->node);

	if (index < 0)
		return FAIL(error, ENOENT,
			    "Invalid node name specified: the controller's configuration has no "
			    "node %s",
			    request->node);
	struct node *node = &core->nodes[index];
	bool has_aes = request->has_aes;

	/* Forgetting any of this is harmless, except that the node has lost a cipher. */
	if (text_replace(&node->paths, request->paths) || has_aes != node->has_aes)
		journal_save_nodes(core, node->has_aes && !has_aes ? CHANGES_URGENT : CHANGES_LAZY);
	node->has_aes = has_aes;
	vitals_note_platform(&node->vitals, request->platform);
	vitals_note_figures(&node->vitals, request->vitals);
	node_examine(core, node, request);
	scripts_check_node(core, node, request);
	node_heard(core, node);
	if (node->started && node->started != request->started)
		doubt_raise(core, node, DOUBT_RESTARTED);
	node->started = request->started;
	node->registered_order = core->order_count;
	return 0;
}

bool core_knows_step(const struct core *core, const Yh__StepId *id)
{
	const struct job *job = core_find_job(core, id->job);
	const struct step *step = core_find_step(core, id->job, id->step);

	if (id->step == YH__STEP_NUMBER__BATCH_STEP)
		return job && job->run == id->run && job->claim.count &&
		       !state_has_ended(job->state);
	/* A broadcast is recorded nowhere, and may go on for as long as its job does. */
	if (id->step >= YH__STEP_NUMBER__FIRST_BROADCAST)
		return job && job->run == id->run && job->list == &core->running;
	return step && step->job->run == id->run && step->state == YH__JOB_STATE__JOB_RUNNING;
}
