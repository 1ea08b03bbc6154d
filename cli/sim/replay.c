/*
 * Drives the controller's core as the daemon does, with nodes that obey at once. The core is told a
 * job's time limit, and never its run time: that is known only here, to say when it has finished.
 */
#include <stdio.h>
#include <string.h>

#include "cli/sim/sim.h"
#include "ctl/core/policy/policy.h"
#include "wire/message.h"

/* If nothing has started for so long and nothing runs, nothing will. */
#define PATIENCE (366 * 86400 * SECOND)

struct replay {
	struct workload *workload;
	struct core *core;
	bool by_cpus, needs_scripts;
	struct error *refusal;
	int64_t last_event;
	size_t unfinished;

	/* Beside the workload's jobs. */
	struct runner {
		struct alarm finish;
		uint32_t id;
	} * runners;
	struct agenda finishes;
	size_t *by_id; /* from first_id: the place of each job that was accepted */
	uint32_t first_id;
};

static int64_t clock_of(const struct replay *replay, int64_t seconds)
{
	return (replay->workload->beginning + seconds) * SECOND;
}

static void note_end(struct replay *replay, struct sim_job *simulated, const struct job *job)
{
	replay->unfinished--;
	if (!job->started)
		return;
	simulated->fate = job->state == YH__JOB_STATE__JOB_PREEMPTED ? SIM_PREEMPTED : SIM_RAN;
	simulated->ended = (job->ended - clock_of(replay, 0)) / SECOND;
	simulated->ran = job_run_time(job, job->ended) / SECOND;
	simulated->cpus_had = job->cpu_count;
}

static void observe(void *owner, const struct job *job, enum job_event event)
{
	struct replay *replay = owner;
	size_t place = replay->by_id[job->id - replay->first_id];
	struct sim_job *simulated = &replay->workload->jobs[place];
	struct alarm *finish = &replay->runners[place].finish;
	int64_t now = replay->core->now.wall;

	if (event == JOB_STARTED || event == JOB_RESUMED)
		agenda_set(&replay->finishes, finish,
			   now + simulated->run_time * SECOND - job_run_time(job, now));
	else if (event == JOB_SUSPENDED || event == JOB_COMPLETING)
		agenda_set(&replay->finishes, finish, NEVER);
	else if (event == JOB_CONCLUDED && !job->superseded)
		note_end(replay, simulated, job);
	replay->last_event = now;
}

static void describe_recorded(const Yh__Annal__Job *annal, Yh__Allocate *request)
{
	Yh__Demand *demand = request->demand;

	*demand = *annal->demand;
	request->partition = annal->partition;
	if (annal->components)
		*demand = (Yh__Demand){demand->base, demand->name, .has_tasks = true,
				       .tasks = annal->cpu_count};
}

static void submit(struct replay *replay, size_t place)
{
	struct sim_job *job = &replay->workload->jobs[place];
	Yh__Allocate request = YH__ALLOCATE__INIT;
	Yh__Identity identity = YH__IDENTITY__INIT;
	Yh__Demand demand = YH__DEMAND__INIT;
	Yh__Terms terms = YH__TERMS__INIT;
	Yh__Batch batch = YH__BATCH__INIT;
	uint8_t token[RPC_TOKEN_SIZE] = {0};
	struct holder holder = {0};
	char user[16], account[16];
	struct error error;

	snprintf(user, sizeof(user), "u%u", job->user);
	snprintf(account, sizeof(account), "g%u", job->group);
	memcpy(token, &place, sizeof(place));
	identity.uid = job->annal ? job->user : job->user + 1;
	identity.user = job->annal ? job->annal->user : user;
	terms.account = job->annal ? job->annal->account : account;
	terms.qos = job->annal ? job->annal->qos : NULL;
	demand.name = request.work_directory = request.submit_host = "yhsim";
	request.demand = &demand;
	request.terms = &terms;
	MESSAGE_SET(&demand, tasks, job->cpus);
	if (job->annal && !replay->by_cpus)
		describe_recorded(job->annal, &request);
	demand.has_time_limit = demand.time_limit = job->time_limit;
	request.batch = replay->needs_scripts ? &batch : NULL;
	MESSAGE_SET(&request, detached, !request.batch);
	replay->runners[place].id = replay->core->next_job;
	replay->by_id[replay->core->next_job - replay->first_id] = place;
	if (core_allocate(replay->core, &(struct applicant){identity.uid, token, &holder},
			  &(struct user){&identity, .is_sent_by_root = true}, &request,
			  &error) < 0) {
		job->fate = SIM_REFUSED;
		if (!*replay->refusal->text)
			error_set(replay->refusal, "%s %u: %s", job->annal ? "job" : "line",
				  job->number, error.text);
		return;
	}
	replay->unfinished++;
	core_find_job(replay->core, replay->runners[place].id)->lease.waived = true;
	core_drop_holder(replay->core, &holder);
}

static void ignore(const char *line UNUSED)
{
}

/* Returns whether there were any. */
static bool obey_orders(struct core *core)
{
	bool has_any = false;

	for (struct order *order; (order = core_next_order(core)); has_any = true) {
		for (uint32_t place = 0; place < order->count; place++)
			core_order_obeyed(core, order, place);
		order_destroy(order);
	}
	return has_any;
}

/* Nodes are released first, so that the scheduler sees all that this instant has brought. */
static void settle(struct core *core)
{
	obey_orders(core);
	do
		core_advance(core);
	while (obey_orders(core) || core_next_deadline(core) <= core->now.steady);
	core_take_remarks(core, ignore);
}

static void finish_due(struct replay *replay)
{
	Yh__Finish request = YH__FINISH__INIT;

	for (struct alarm *alarm;
	     (alarm = agenda_take_due(&replay->finishes, replay->core->now.wall));) {
		request.job = CONTAINER_OF(alarm, struct runner, finish)->id;
		core_finish(replay->core, &request, (struct person){0, "yhsim"}, NULL);
	}
}

static void boot(struct replay *replay, struct conf *conf)
{
	int64_t now = clock_of(replay, replay->workload->jobs->submitted);
	struct core *core = replay->core = core_create(conf, (struct instant){now, now});
	Yh__RegistryNews news = YH__REGISTRY_NEWS__INIT;
	AUTO_ENTITIES struct entities entities = {0};

	core->is_simulated = true;
	for (int kind = 0; kind <= KIND(WCKEY); kind++)
		REGISTRY_FOR_EACH(entity, &replay->workload->registry, kind)
			entities_add(&entities, entity);
	news.is_whole = true;
	news.entities = (Yh__Entity **)entities.items;
	news.n_entities = entities.count;
	core_take_registry(core, &news);
	for (uint32_t i = 0; i < conf->node_count; i++) {
		Yh__Register request = YH__REGISTER__INIT;

		request.node = conf->nodes[i].name;
		request.paths = "simulated";
		core_register(core, &request, NULL);
	}
	core_observe(core, observe, replay);
	replay->first_id = core->next_job;
	replay->last_event = now;
}

void workload_replay(struct workload *workload, struct conf *conf, bool by_cpus,
		     struct error *refusal)
{
	AUTO_FREE struct runner *runners = xcalloc(workload->count, sizeof(*runners));
	AUTO_FREE size_t *by_id = xcalloc(workload->count, sizeof(*by_id));
	/* Only a batch job can be requeued. */
	struct replay replay = {workload, .by_cpus = by_cpus, conf->scheduling.preempt_type,
				refusal,  .runners = runners, .by_id = by_id};
	size_t next = 0;

	boot(&replay, conf);
	while (next < workload->count || replay.unfinished) {
		int64_t arrival = next < workload->count
					  ? clock_of(&replay, workload->jobs[next].submitted)
					  : NEVER;
		int64_t event = MIN(arrival, agenda_next(&replay.finishes));
		int64_t now = MIN(event, core_next_deadline(replay.core));

		if (event == NEVER && now - replay.last_event > PATIENCE)
			break;
		core_set_time(replay.core, (struct instant){now, now});
		finish_due(&replay);
		while (next < workload->count &&
		       clock_of(&replay, workload->jobs[next].submitted) == now)
			submit(&replay, next++);
		settle(replay.core);
	}
	agenda_release(&replay.finishes);
	core_destroy(replay.core);
}
