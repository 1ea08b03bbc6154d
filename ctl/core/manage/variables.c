/* The variables of the manual's §4.5.1, and some of today's. */
#include "ctl/core/manage/variables.h"

#include <sys/wait.h>

#include "base/io/hook.h"
#include "ctl/core/batch/array.h"

void job_add_variables(const struct conf *conf, const struct job *job, const char *context,
		       struct strings *environment)
{
	const Yh__Identity *owner = job->identity;
	int status = (int)job->wait_status;

	hook_begin_environment(environment, context, conf->cluster_name, conf->path);
	hook_add_job(environment, job->id, owner->user, owner->uid, owner->gid);
	strings_add(environment, xstrdup(HOOK_GROUP "="));
	strings_add(environment, xasprintf("SLURM_JOB_ACCOUNT=%s", job_terms(job)->account ?: ""));
	hook_add_label(environment, job->request->demand->name, job_partition(job));
	strings_add(environment, xasprintf("SLURM_JOB_NODELIST=%s", job->claim.nodes ?: ""));
	for (size_t i = 0; i < job_terms(job)->n_plugin_variables; i++)
		strings_add(environment, xstrdup(job_terms(job)->plugin_variables[i]));
	if (job->part) {
		strings_add(environment, xasprintf("SLURM_ARRAY_JOB_ID=%u", job_seniority(job)));
		strings_add(environment,
			    xasprintf("SLURM_ARRAY_TASK_ID=%u", job->part->tasks.ranges[0].first));
	}
	if (!state_has_ended(job->state))
		return;
	strings_add(environment, xasprintf("SLURM_JOB_EXIT_CODE=%d", status));
	strings_add(environment,
		    xasprintf("SLURM_JOB_EXIT_CODE2=%d:%d", WEXITSTATUS(status), WTERMSIG(status)));
}
