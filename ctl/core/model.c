/* Questions about the model that change nothing. */
#include "ctl/core/model.h"

#include "base/set/hostlist.h"
#include "ctl/core/support/text.h"

struct job *core_find_job(const struct core *core, uint32_t id)
{
	FOR_EACH_RUN(entry, core, id)
		if (!CONTAINER_OF(entry, struct job, entry)->superseded)
			return CONTAINER_OF(entry, struct job, entry);
	return NULL;
}

struct job *core_find_run(const struct core *core, uint32_t id, uint32_t run)
{
	FOR_EACH_RUN(entry, core, id)
		if (CONTAINER_OF(entry, struct job, entry)->run == run)
			return CONTAINER_OF(entry, struct job, entry);
	return NULL;
}

const Yh__Terms *job_terms(const struct job *job)
{
	static const Yh__Terms none = YH__TERMS__INIT;

	return job->request->terms ?: &none;
}

char *job_partition(const struct job *job)
{
	return job->partition ?: job->request->partition;
}

uint32_t job_priority(const struct job *job)
{
	return job->hold ? 0 : job->priority;
}

const Yh__Store__Course *job_course(const struct job *job)
{
	static const Yh__Store__Course uneventful = YH__STORE__COURSE__INIT;

	return job->course ?: &uneventful;
}

int64_t job_run_time(const struct job *job, int64_t now)
{
	const Yh__Store__Course *course = job_course(job);
	int64_t until = course->switches % 2 ? course->switched : job->ended ?: now;

	return job->started && !course->awaits_nodes ? MAX(until - job->started - course->paused, 0)
						     : 0;
}

bool job_may_be_requeued(const struct core *core, const struct job *job)
{
	const Yh__Terms *terms = job_terms(job);

	return job->script && (terms->has_requeue ? terms->requeue : core->conf->jobs.requeue > 0);
}

struct step *core_find_step(const struct core *core, uint32_t job, uint32_t id)
{
	struct index_entry *entry = index_find(&core->step_index, step_key(job, id));

	return entry ? CONTAINER_OF(entry, struct step, entry) : NULL;
}

struct share *claim_find(const struct claim *claim, uint32_t node)
{
	uint32_t low = 0, high = claim->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (claim->shares[middle].node < node)
			low = middle + 1;
		else
			high = middle;
	}
	return low < claim->count && claim->shares[low].node == node ? &claim->shares[low] : NULL;
}

int core_find_nodes(const struct core *core, const char *expression, struct rangeset *nodes)
{
	AUTO(hostlist) names = NULL;
	char name[HOST_NAME_SIZE];

	if (hostlist_parse(expression, &names, NULL) < 0)
		return -EBADMSG;
	for (uint32_t place = 0; place < hostlist_count(names); place++) {
		int node = conf_find_node(core->conf, hostlist_name(names, place, name));

		if (node >= 0)
			rangeset_add(nodes, node);
	}
	return 0;
}

uint32_t core_group_nodes(const struct core *core, uint32_t first,
			  bool (*alike)(const struct node *a, const struct node *b), char **names)
{
	AUTO(hostlist) list = hostlist_create();
	uint32_t end = first;

	do
		hostlist_append(list, core->nodes[end++].conf->name);
	while (end < core->conf->node_count && alike(&core->nodes[first], &core->nodes[end]));
	*names = hostlist_format(list);
	return end;
}

bool node_has_same_traits(const struct node *a, const struct node *b)
{
	return a->has_aes == b->has_aes && text_equals(a->paths, b->paths);
}

const struct share *job_first_share(const struct job *job)
{
	for (uint32_t i = 0; i < job->claim.count; i++)
		if (job->claim.shares[i].component == 0)
			return &job->claim.shares[i];
	return job->claim.shares; /* those nodes have left the configuration */
}

uint32_t step_cpus_per_task(const struct step *step)
{
	uint32_t own = step->demand->cpus_per_task;

	return own || step->demand->is_launcher ? own : step_job_demand(step)->cpus_per_task;
}

void claim_to_runs(const struct claim *claim, struct runs *tasks, struct runs *cpus)
{
	for (uint32_t i = 0; i < claim->count; i++) {
		runs_append(tasks, claim->shares[i].tasks);
		runs_append(cpus, claim->shares[i].cpus);
	}
}

void claim_list_components(const struct claim *claim, struct runs *components)
{
	bool has_any = claim->step ? claim->step->component_count : claim->job->components != NULL;

	for (uint32_t i = 0; has_any && i < claim->count; i++)
		runs_append(components, claim->shares[i].component);
}

bool share_is_completing(const struct core *core, const struct share *share)
{
	return (share->state == SHARE_OWED || share->state == SHARE_ASKED) &&
	       !core->nodes[share->node].down && !core->nodes[share->node].stuck;
}

const char *reason_name(Yh__Store__Reason reason)
{
	static const char *const names[] = {
		[YH__STORE__REASON__NONE] = "None",
		[YH__STORE__REASON__RESOURCES] = "Resources",
		[YH__STORE__REASON__PRIORITY] = "Priority",
		[YH__STORE__REASON__REQ_NODE_NOT_AVAIL] = "ReqNodeNotAvail",
		[YH__STORE__REASON__PARTITION_DOWN] = "PartitionDown",
		[YH__STORE__REASON__PARTITION_INACTIVE] = "PartitionInactive",
		[YH__STORE__REASON__BAD_CONSTRAINTS] = "BadConstraints",
		[YH__STORE__REASON__NODE_DOWN] = "NodeDown",
		[YH__STORE__REASON__NON_ZERO_EXIT_CODE] = "NonZeroExitCode",
		[YH__STORE__REASON__TIME_LIMIT] = "TimeLimit",
		[YH__STORE__REASON__INACTIVE_LIMIT] = "InactiveLimit",
		[YH__STORE__REASON__PROLOG_FAILURE] = "PrologFailure",
		[YH__STORE__REASON__OUT_OF_MEMORY] = "OutOfMemory",
		[YH__STORE__REASON__DEPENDENCY] = "Dependency",
		[YH__STORE__REASON__DEPENDENCY_NEVER_SATISFIED] = "DependencyNeverSatisfied",
		[YH__STORE__REASON__JOB_HELD_USER] = "JobHeldUser",
		[YH__STORE__REASON__JOB_HELD_ADMIN] = "JobHeldAdmin",
		[YH__STORE__REASON__BEGIN_TIME] = "BeginTime",
		[YH__STORE__REASON__DEADLINE] = "DeadLine",
		[YH__STORE__REASON__JOB_ARRAY_TASK_LIMIT] = "JobArrayTaskLimit",
		[YH__STORE__REASON__CLEANING] = "Cleaning",
		[YH__STORE__REASON__LICENSES] = "Licenses",
		[YH__STORE__REASON__PARTITION_NODE_LIMIT] = "PartitionNodeLimit",
		[YH__STORE__REASON__PARTITION_TIME_LIMIT] = "PartitionTimeLimit",
		[YH__STORE__REASON__JOB_LAUNCH_FAILURE] = "JobLaunchFailure",
		[YH__STORE__REASON__SYSTEM_FAILURE] = "SystemFailure",
		[YH__STORE__REASON__ASSOCIATION_JOB_LIMIT] = "AssociationJobLimit",
		[YH__STORE__REASON__ASSOCIATION_RESOURCE_LIMIT] = "AssociationResourceLimit",
		[YH__STORE__REASON__INVALID_ACCOUNT] = "InvalidAccount",
		[YH__STORE__REASON__RESERVATION] = "Reservation",
		[YH__STORE__REASON__RESERVATION_DELETED] = "ReservationDeleted",
	};

	return (size_t)reason < ARRAY_SIZE(names) && names[reason] ? names[reason] : "Unknown";
}
