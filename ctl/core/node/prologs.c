/* Which nodes PrologSlurmctld is preparing (manual, §4.5.1). Only views ask, so launches pay
 * nothing. */
#include "ctl/core/core.h"

void core_survey_prologs(struct core *core)
{
	for (uint32_t i = 0; i < core->conf->node_count; i++)
		core->nodes[i].preparing = false;
	LIST_FOR_EACH(struct job, job, &core->running, item)
		for (uint32_t i = 0; job_is_preparing(job) && i < job->claim.count; i++)
			core->nodes[job->claim.shares[i].node].preparing = true;
}
