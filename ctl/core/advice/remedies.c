/* Changes to a job's request. Each is tried on a stand-in, and suggested only if that would start.
 */
#include <string.h>

#include "base/text/duration.h"
#include "ctl/core/advice/private.h"
#include "ctl/core/queue/queue.h"
#include "ctl/core/reservation/reservation.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"

enum { MOST_PARTITIONS = 3 };

struct search {
	const struct core *core;
	const struct job *job;
	Yh__Advice *advice;
	struct prospect *prospect;
};

void advice_suggest(Yh__Advice *advice, char *text, char *command)
{
	Yh__Advice__Remedy *remedy = NEW(Yh__Advice__Remedy);

	yh__advice__remedy__init(remedy);
	remedy->text = text;
	remedy->command = command;
	advice->remedies = xrealloc(advice->remedies, (advice->n_remedies + 1) * sizeof(void *));
	advice->remedies[advice->n_remedies++] = remedy;
}

static void suggest_update(const struct search *search, const char *change, const char *setting)
{
	advice_suggest(search->advice, xasprintf("It would start now %s", change),
		       xasprintf("yhcontrol update JobId=%u %s", search->job->id, setting));
}

static bool would_start(const struct search *search, Yh__Demand demand, const char *partition)
{
	Yh__Allocate request = *search->job->request;

	request.demand = &demand;
	request.partition = (char *)partition ?: request.partition;
	AUTO(job) trial = trial_create(search->core, search->job, &request);

	return trial && trial_would_start(search->core, trial, search->prospect);
}

/* Amounts that could be less. */

static void set_nodes(Yh__Demand *demand, uint32_t count)
{
	demand->min_nodes = demand->max_nodes = count;
}

#define AMOUNT(member, ...)                               \
	{                                                 \
		offsetof(Yh__Demand, member), __VA_ARGS__ \
	}

static const struct amount {
	size_t offset;
	const char *key, *one, *several;
	void (*set)(Yh__Demand *demand, uint32_t count); /* if that is more than its own field */
} amounts[] = {
	AMOUNT(min_nodes, "NumNodes", "node", "nodes", set_nodes),
	AMOUNT(tasks, "NumTasks", "task", "tasks", NULL),
	AMOUNT(tasks_per_node, "TasksPerNode", "task per node", "tasks per node", NULL),
	AMOUNT(cpus_per_task, "CPUsPerTask", "CPU per task", "CPUs per task", NULL),
	AMOUNT(memory_per_node, "MinMemoryNode", "MB per node", "MB per node", NULL),
	AMOUNT(memory_per_cpu, "MinMemoryCPU", "MB per CPU", "MB per CPU", NULL),
};

static uint32_t *field_of(Yh__Demand *demand, const struct amount *amount)
{
	return (uint32_t *)((char *)demand + amount->offset);
}

static bool starts_with(const struct search *search, const struct amount *amount, uint32_t count)
{
	Yh__Demand demand = *search->job->request->demand;

	*field_of(&demand, amount) = count;
	if (amount->set)
		amount->set(&demand, count);
	return would_start(search, demand, NULL);
}

/* The most with which it would start, by halves. */
static void try_less(const struct search *search, const struct amount *amount)
{
	uint32_t good = 0, bad = *field_of(search->job->request->demand, amount);

	while (good + 1 < bad) {
		uint32_t middle = good + (bad - good) / 2;

		*(starts_with(search, amount, middle) ? &good : &bad) = middle;
	}
	if (!good)
		return;
	AUTO_FREE char *change =
		xasprintf("with %u %s", good, good == 1 ? amount->one : amount->several);
	AUTO_FREE char *setting = xasprintf("%s=%u", amount->key, good);

	suggest_update(search, change, setting);
}

/* Wishes that could be given up. */

static void try_without_text(const struct search *search, size_t offset, const char *change,
			     const char *setting)
{
	Yh__Demand demand = *search->job->request->demand;

	if (TAKE(*(char **)((char *)&demand + offset)) && would_start(search, demand, NULL))
		suggest_update(search, change, setting);
}

static void try_without_flag(const struct search *search, size_t offset, const char *change,
			     const char *setting)
{
	Yh__Demand demand = *search->job->request->demand;
	protobuf_c_boolean *flag = (protobuf_c_boolean *)((char *)&demand + offset);
	bool was_set = *flag;

	*flag = false;
	if (was_set && would_start(search, demand, NULL))
		suggest_update(search, change, setting);
}

static void try_without_wishes(const struct search *search)
{
	try_without_text(search, offsetof(Yh__Demand, include_nodes), "on other nodes",
			 "ReqNodeList=");
	try_without_text(search, offsetof(Yh__Demand, exclude_nodes), "on nodes that it excludes",
			 "ExcNodeList=");
	try_without_text(search, offsetof(Yh__Demand, constraint), "without its constraint",
			 "Features=");
	try_without_flag(search, offsetof(Yh__Demand, contiguous),
			 "on nodes that are not neighbours", "Contiguous=no");
	try_without_flag(search, offsetof(Yh__Demand, exclusive), "on nodes that it shares",
			 "OverSubscribe=yes");
}

/* The longest with which it would be backfilled, or would at least be queued; or 0. */
static uint32_t find_better_limit(const struct search *search)
{
	const struct core *core = search->core;
	const struct job *job = search->job;
	AUTO(job) trial = trial_create(core, job, job->request);

	if (job->reason == YH__STORE__REASON__PARTITION_TIME_LIMIT)
		return job->queue->partition->max_time;
	if (!trial || trial->tickets->excess || !queue_is_scheduled(trial->queue))
		return 0;
	struct timetable *table =
		core_backfills(core) ? prospect_find(core, search->prospect, trial->tickets) : NULL;
	uint32_t limit = table ? timetable_find_limit(core, table, trial->tickets, 0) : 0;

	return limit ?: reservations_hinder(core, trial) ? reservations_leave_time(core, trial) : 0;
}

static void try_other_time(const struct search *search)
{
	Yh__Demand demand = *search->job->request->demand;
	char text[DURATION_TEXT_SIZE];

	MESSAGE_SET(&demand, time_limit, find_better_limit(search));
	if (!demand.time_limit)
		return;
	duration_format(demand.time_limit, text);
	advice_suggest(search->advice,
		       xasprintf("It would %s with a time limit of %s",
				 would_start(search, demand, NULL) ? "start now" : "queue", text),
		       xasprintf("yhcontrol update JobId=%u TimeLimit=%s", search->job->id, text));
}

static bool is_open(const struct search *search, const struct conf_partition *partition,
		    const struct user *owner)
{
	const struct job *job = search->job;
	const struct user groupless = {.identity = job->identity};
	AUTO_FREE char *open = NULL;

	return !partition->hidden && !text_list_has(job->request->partition, partition->name) &&
	       job_choose_partitions(search->core, owner ?: &groupless, job->request,
				     partition->name, &open, NULL, NULL) == 0 &&
	       strcmp(open, partition->name) == 0;
}

static void try_partitions(const struct search *search, const struct user *owner)
{
	const struct conf *conf = search->core->conf;

	for (uint32_t i = 0, found = 0; i < conf->partition_count && found < MOST_PARTITIONS; i++) {
		const char *name = conf->partitions[i].name;

		if (!is_open(search, &conf->partitions[i], owner) ||
		    !would_start(search, *search->job->request->demand, name))
			continue;
		AUTO_FREE char *change = xasprintf("in partition %s", name);
		AUTO_FREE char *setting = xasprintf("Partition=%s", name);

		suggest_update(search, change, setting);
		found++;
	}
}

void advice_try_changes(Yh__Advice *advice, const struct core *core, const struct job *job,
			const struct user *owner)
{
	AUTO_PROSPECT struct prospect prospect = {0};
	const struct search search = {core, job, advice, &prospect};

	try_other_time(&search);
	for (size_t i = 0; i < ARRAY_SIZE(amounts); i++)
		try_less(&search, &amounts[i]);
	try_without_wishes(&search);
	try_partitions(&search, owner);
}
