/*
 * Reads jobs and steps back from their records. The configuration may have changed since those were
 * written: one that it no longer allows ends, with the reason, and the others go on.
 */
#include "ctl/core/job/restore.h"

#include <string.h>

#include "base/set/hostlist.h"
#include "ctl/core/batch/array.h"
#include "ctl/core/batch/dependency.h"
#include "ctl/core/batch/documents.h"
#include "ctl/core/claim.h"
#include "ctl/core/demand.h"
#include "ctl/core/effects/journal.h"
#include "ctl/core/effects/lease.h"
#include "ctl/core/het/record.h"
#include "ctl/core/het/step.h"
#include "ctl/core/job/job.h"
#include "ctl/core/manage/surrender.h"
#include "ctl/core/manage/suspend.h"
#include "ctl/core/priority/priority.h"
#include "ctl/core/shares.h"
#include "ctl/core/step/step.h"
#include "wire/message.h"

/* A record from before particular CPUs were allocated has only their count. */
static void make_up_holding(const struct core *core, struct claim *claim, struct share *share)
{
	const struct share *whole =
		claim->step ? claim_find(&claim->job->claim, share->node) : NULL;
	const Yh__Demand *demand = claim->step ? claim->step->demand : claim->job->request->demand;
	const struct node *node = &core->nodes[share->node];
	struct holding *holding = claim_add_holding(claim);
	AUTO_RANGESET struct rangeset free = {0};

	if (whole) {
		rangeset_add_set(&free, &whole->holding->cpus);
	} else {
		rangeset_add_range(&free, (struct range){0, UINT16_MAX});
		rangeset_subtract(&free, &node->held.cpus);
	}
	rangeset_add_lowest(&holding->cpus, &free, share->cpus);
	share->holding = holding;
	share->memory =
		demand_memory(demand, node->conf->memory) + demand->memory_per_cpu * share->cpus;
}

/* If a node has left the configuration, its share is left out and `missing` gets its name. */
static int restore_claim(const struct core *core, const Yh__Store__Claim *stored,
			 struct claim *claim, char missing[HOST_NAME_SIZE])
{
	AUTO(hostlist) names = NULL;
	struct runs tasks, cpus, components = {0};
	struct rangeset released;
	struct share_reader reader = {.items = stored->shares, .count = stored->n_shares};

	claim->nodes = xstrdup(stored->nodes);
	claim->depth = stored->depth;
	if (!stored->n_cpus_per_node)
		return 0;
	if (hostlist_parse(stored->nodes, &names, NULL) < 0)
		return -EBADMSG;
	uint32_t count = hostlist_count(names);

	if (runs_view(&tasks, stored->tasks_per_node, stored->n_tasks_per_node, count) < 0 ||
	    runs_view(&cpus, stored->cpus_per_node, stored->n_cpus_per_node, count) < 0 ||
	    (stored->n_component_of_node && runs_view(&components, stored->component_of_node,
						      stored->n_component_of_node, count) < 0) ||
	    rangeset_view(&released, stored->released, stored->n_released, count) < 0)
		return -EBADMSG;
	claim->shares = xcalloc(count, sizeof(*claim->shares));
	for (uint32_t i = 0; i < count; i++) {
		char name[HOST_NAME_SIZE];
		int node = conf_find_node(core->conf, hostlist_name(names, i, name));
		bool is_free = rangeset_contains(&released, i);
		struct share share = {
			.node = node,
			.tasks = runs_value(&tasks, i),
			.cpus = runs_value(&cpus, i),
			.state = is_free ? SHARE_FREE : SHARE_IN_USE,
			.component = components.count ? runs_value(&components, i) : 0,
		};

		if (stored->n_shares && shares_read(&reader, claim, &share) < 0)
			return -EBADMSG;
		if (node < 0) {
			memcpy(missing, name, sizeof(name));
			continue;
		}
		if (claim->count && (uint32_t)node <= claim->shares[claim->count - 1].node)
			return -EBADMSG;
		if (!stored->n_shares)
			make_up_holding(core, claim, &share);
		claim->shares[claim->count++] = share;
		claim->unreleased += !is_free;
	}
	if (claim->count < count) {
		free(claim->nodes);
		claim->nodes = claim_format(core, claim);
	}
	return 0;
}

/* Its holder has SlurmctldTimeout to find the new controller. */
static void restore_lease(struct core *core, const Yh__Store__Lease *stored, struct lease *lease)
{
	lease->waived = stored->waived;
	lease_open(core, lease, stored->uid, stored->token.data,
		   core->conf->controller_timeout * SECOND);
}

/* Whether a job's or step's record has the parts that its state calls for. */
static bool is_whole(Yh__JobState state, const char *why, const Yh__Store__Claim *claim,
		     const Yh__Store__Lease *lease, const Yh__Demand *demand)
{
	if (demand_check(demand, NULL) < 0 || (lease && lease->token.len != RPC_TOKEN_SIZE))
		return false;
	if (state == YH__JOB_STATE__JOB_RUNNING || state == YH__JOB_STATE__JOB_SUSPENDED)
		return claim && claim->n_cpus_per_node;
	return state == YH__JOB_STATE__JOB_PENDING ? !claim : why != NULL;
}

static struct job *read_job(struct core *core, int64_t key, const Yh__Store__Job *stored)
{
	struct job *job = job_create(stored->request, stored->identity);
	int partition =
		conf_find_partition(core->conf, stored->partition ?: stored->request->partition);

	job->id = stored->id;
	job->run = stored->run;
	job->queue = partition < 0 ? NULL : &core->queues[partition];
	job->state = stored->state;
	job->reason = stored->reason;
	job->why = xstrdup(stored->why);
	job->announced = true;
	job->partition = xstrdup(stored->partition);
	job->hold = stored->hold;
	job->course = stored->course ? message_copy(stored->course) : NULL;
	job->eligible = stored->eligible;
	job->concluded = stored->concluded;
	job->superseded = stored->superseded;
	job->launched = stored->launched;
	job->time_limit = stored->time_limit;
	job->priority = stored->priority ?: job_weigh(core, job, job_terms(job));
	job->submitted = stored->submitted;
	job->started = stored->started;
	job->ended = stored->ended;
	job->wait_status = stored->wait_status;
	job->node_count = stored->node_count;
	job->cpu_count = stored->cpu_count;
	job->gpu_count = stored->gpu_count;
	job->memory = stored->memory;
	job->next_step = stored->next_step;
	job_owe_hook(core, job, stored->hook);
	job->record = (struct record){.key = key, .stored = true};
	return job;
}

static void resume_job(struct core *core, struct job *job, const char *missing_node)
{
	if (job->state == YH__JOB_STATE__JOB_PENDING)
		return;
	job_occupy(core, job);
	if (state_has_ended(job->state)) {
		job_vacate(core, job);
	} else if (*missing_node) {
		AUTO_FREE char *why =
			xasprintf("lost node %s: Removed from the configuration", missing_node);

		job_end(core, job, YH__JOB_STATE__JOB_NODE_FAIL, YH__STORE__REASON__NODE_DOWN, why);
	} else if (job->course) {
		job_resurrender(core, job);
		job_restore_suspension(core, job);
	}
}

/* What it shares with other jobs. */
static int restore_kin(struct core *core, const Yh__Store__Job *stored, struct job *job)
{
	job->script = document_find(core, field_bytes(stored->script));
	job->surroundings = document_find(core, field_bytes(stored->surroundings));
	job->dependency = stored->dependency ? dependency_restore(stored->dependency) : NULL;
	if ((stored->request->batch && (!job->script || !job->surroundings)) ||
	    (stored->dependency && !job->dependency))
		return -EBADMSG;
	return stored->part ? array_restore(core, job, stored->part) : 0;
}

int job_restore(struct core *core, int64_t key, const Yh__Store__Job *stored)
{
	char missing[HOST_NAME_SIZE] = "";

	if (!is_whole(stored->state, stored->why, stored->claim, stored->lease,
		      stored->request->demand) ||
	    !stored->request->partition || core_find_run(core, stored->id, stored->run))
		return -EBADMSG;
	AUTO(job) job = read_job(core, key, stored);

	if (stored->claim && restore_claim(core, stored->claim, &job->claim, missing) < 0)
		return -EBADMSG;
	if (het_restore_job(job, stored->components) < 0)
		return -EBADMSG;
	if (restore_kin(core, stored, job) < 0) {
		job_part_with_kin(core, job);
		return -EBADMSG;
	}
	job_enrol(core, job);
	if (stored->lease)
		restore_lease(core, stored->lease, &job->lease);
	resume_job(core, TAKE(job), missing);
	return 0;
}

static bool lies_within_job(const struct step *step)
{
	for (uint32_t i = 0; i < step->claim.count; i++)
		if (!claim_find(&step->job->claim, step->claim.shares[i].node))
			return false;
	return step->claim.unreleased > 0;
}

static void resume_step(struct core *core, struct step *step)
{
	struct error refusal;

	if (step->claim.nodes) {
		step_occupy(core, step);
		if (state_has_ended(step->state))
			step_vacate(core, step);
	} else if ((step->components ? het_step_admit : step_admit)(core, step, &refusal) < 0) {
		AUTO_FREE char *why = xasprintf("can no longer run: %s", refusal.text);

		step_end(core, step, YH__JOB_STATE__JOB_FAILED, why);
	} else {
		/* Exclusive steps start in order, so all that it may wait for are restored. */
		step_submit(core, step);
	}
}

int step_restore(struct core *core, int64_t key, const Yh__Store__Step *stored)
{
	struct job *job = core_find_job(core, stored->job);
	char missing[HOST_NAME_SIZE] = "";

	if (!job || job->state == YH__JOB_STATE__JOB_PENDING ||
	    core_find_step(core, stored->job, stored->id) ||
	    !is_whole(stored->state, stored->why, stored->claim, stored->lease, stored->demand))
		return -EBADMSG;
	if (state_has_ended(job->state)) {
		journal_discard(core, key, RECORD_STEP);
		return 0;
	}
	AUTO(step) step = step_create(job, stored->demand);

	step->id = stored->id;
	step->state = stored->state;
	step->why = xstrdup(stored->why);
	step->started = stored->started;
	step->uses_aes = stored->uses_aes;
	step->reserves = stored->reserves;
	step->paused = stored->paused;
	step->record.key = key;
	step->record.stored = true;
	if (stored->claim && restore_claim(core, stored->claim, &step->claim, missing) < 0)
		return -EBADMSG;
	step->group = stored->group;
	if (het_step_compose(step, stored->components, NULL) < 0 ||
	    !claim_has_components(&step->claim, step->component_count))
		return -EBADMSG;
	if (step->state != YH__JOB_STATE__JOB_PENDING && !lies_within_job(step))
		return -EBADMSG;
	step_enrol(core, step);
	if (stored->lease)
		restore_lease(core, stored->lease, &step->lease);
	resume_step(core, TAKE(step));
	return 0;
}
