/* What plugins may know of a step as soon as there is a credential for it. */
#pragma once

#include "base/set/runs.h"
#include "spank/plugins.h"
#include "wire/proto/credential.pb-c.h"

/* It borrows from the credential. */
static inline void plugins_take_credential(struct plugins *plugins,
					   const Yh__Credential *credential)
{
	struct runs tasks = runs_borrow(credential->tasks_per_node, credential->n_tasks_per_node);
	struct plugin_job *job = &plugins->job;

	job->uid = credential->identity->uid;
	job->gid = credential->identity->gid;
	job->groups = credential->identity->groups;
	job->group_count = credential->identity->n_groups;
	job->id = credential->id->job;
	job->step = credential->id->step;
	job->node_count = runs_length(&tasks);
	job->total_task_count = runs_sum(&tasks);
}
