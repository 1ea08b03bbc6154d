/* A job's nodes, CPUs, memory and GPUs in all: at first the least, and then what it has got. */
#include "ctl/core/claim.h"
#include "ctl/core/job/job.h"

void job_estimate(struct job *job, uint32_t nodes)
{
	const struct need *need = &job->need;
	uint64_t gpus = (uint64_t)generics_total(job->filter.generics, GENERIC_GPU, "") * nodes;

	gpus = MAX(MAX(gpus, need->gpus.total), need_gpus_for_tasks(need, need_least_tasks(need)));
	job->node_count = nodes;
	job->cpu_count = need_least_cpus(need);
	job->gpu_count = MIN(gpus, UINT32_MAX);
	job->memory = (uint64_t)need->memory.per_node * nodes +
		      (uint64_t)need->memory.per_cpu * job->cpu_count +
		      (uint64_t)need->memory.per_gpu * job->gpu_count;
}

void job_measure(struct job *job, const struct claim *claim)
{
	job->node_count = job->cpu_count = job->gpu_count = job->memory = 0;
	for (uint32_t i = 0; i < claim->count; i++) {
		const struct share *share = &claim->shares[i];

		if (share->state != SHARE_IN_USE)
			continue;
		job->node_count++;
		job->cpu_count += share->cpus;
		job->memory += share->memory;
		job->gpu_count += rangeset_size(holding_units(share->holding, GENERIC_GPU));
	}
}

struct stock job_stock_now(const struct core *core, const struct claim *claim, uint32_t node)
{
	return job_stock(core, claim->job, node, OUTLOOK_NOW);
}

void job_measure_selection(const struct core *core, struct job *job,
			   const struct selection *selection)
{
	AUTO_SELECTION struct selection copy = *selection;
	struct claim claim = {.job = job};

	copy.offers = xmemdup(selection->offers, selection->count * sizeof(*copy.offers));
	claim_fill(core, &claim, &copy, job_stock_now);
	job_measure(job, &claim);
	claim_drop_shares(&claim);
}
