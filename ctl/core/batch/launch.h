/* A batch job's script as the controller sees it: due, acknowledged by its node, and ended. */
#pragma once

#include "ctl/core/core.h"

/* A job has its nodes, or has become ready. If it has a script, that is launched when it may be. */
static inline void script_plan(struct core *core, const struct job *job)
{
	if (job->script && !job->launched)
		rangeset_add(&core->scripts_due, job->id);
}

/* Whether its script is yet to be acknowledged, and still has to run. */
static inline bool script_is_wanted(const struct job *job)
{
	return job && job->script && !job->launched && job->claim.count &&
	       !state_has_ended(job->state) && !job_is_preparing(job);
}

/* launch.c */

/* The next ORDER_LAUNCH, or NULL. The driver keeps at it for as long as the script is wanted. */
struct order *script_next_launch(struct core *core);
void core_script_launched(struct core *core, const struct order *order);
/* An attempt has failed, which may or may not be for the node's silence. */
void core_script_missed(struct core *core, const struct order *order);
/* What a script is told as its job is released, for the caller to free; or NULL. */
char *script_farewell(const struct core *core, const struct job *job);

/* ending.c */

int core_report_script(struct core *core, const Yh__ReportScript *report, struct error *error);
/* Before it has obeyed a job's release, a node says how the script has ended. */
void core_order_script_ended(struct core *core, const struct order *order,
			     const Yh__ScriptEnd *end);
/* A node's daemon has started. Fails the jobs whose scripts it had taken and has no record of. */
void scripts_check_node(struct core *core, const struct node *node, const Yh__Register *report);
