/* Whose limits a job is under, and how much it counts for. */
#include "ctl/acct/registry/lineage.h"
#include "ctl/core/policy/policy.h"

static struct patron *find_qos(const struct core *core, const struct job *job, char *name)
{
	if (!name || !registry_find(&core->policy->registry, KEY(QOS, .name = name)))
		return NULL;
	return patron_get(core->policy, KEY(QOS, .name = name, .user = job->identity->user));
}

struct leaves job_find_leaves(const struct core *core, const struct job *job)
{
	const Yh__Terms *terms = job_terms(job);
	const struct conf_partition *partition = job->queue ? job->queue->partition : NULL;
	const Yh__Entity *association = association_for_job(
		&core->policy->registry, core->policy->cluster, terms->account ?: "",
		job->identity->user, partition ? partition->name : "");
	struct leaves leaves = {{
		[LEAF_PARTITION_QOS] = find_qos(core, job, partition ? partition->own_qos : NULL),
		[LEAF_QOS] = find_qos(core, job, terms->qos),
		[LEAF_ASSOCIATION] =
			association ? patron_get(core->policy, entity_key(*association)) : NULL,
	}};

	if (leaves.each[LEAF_PARTITION_QOS] == leaves.each[LEAF_QOS])
		leaves.each[LEAF_PARTITION_QOS] = NULL;
	return leaves;
}

struct amounts job_amounts(const struct job *job)
{
	return (struct amounts){{
		[RESOURCE(CPUS)] = job->cpu_count,
		[RESOURCE(MEMORY)] = job->memory,
		[RESOURCE(NODES)] = job->node_count,
		[RESOURCE(GPUS)] = job->gpu_count,
		[RESOURCE(JOBS)] = 1,
	}};
}

double job_usage_factor(const struct core *core, const struct job *job)
{
	char *name = job_terms(job)->qos;
	const Yh__Entity *qos = registry_find(&core->policy->registry, KEY(QOS, .name = name));
	const char *factor = qos ? entity_text(qos, "UsageFactor") : NULL;

	return factor ? strtod(factor, NULL) : 1;
}
