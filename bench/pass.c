/*
 * Times backfill passes of the controller's core over a long queue on a full cluster.
 *   pass NODES JOBS PASSES [TRACE]
 * It prints a line for each: its CPU time and that of its longest slice, in milliseconds, and
 * how many jobs have a planned start.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text/number.h"
#include "cli/sim/sim.h"
#include "ctl/core/backfill/backfill.h"
#include "wire/message.h"

enum { CPUS = 32, MEMORY = 128000 };

struct shape {
	uint32_t nodes, cpus; /* one of them is 0 */
	uint32_t limit;
};

static uint32_t node_count;
static struct workload trace;

/*
 * As the logs of the Parallel Workloads Archive have them: a third of the jobs take part of a node,
 * the sizes of the others are log-uniform and mostly powers of two, time limits are mostly round,
 * and users repeat themselves. A trace's sizes are scaled to the cluster.
 */
static struct shape next_shape(void)
{
	static const uint32_t minutes[] = {5, 10, 15, 30, 60, 120, 240, 360, 480, 720, 1440, 2880};
	static struct shape shape;
	static size_t next;

	if (trace.count) {
		const struct sim_job *job = &trace.jobs[next++ % trace.count];

		return (struct shape){MAX((uint64_t)job->cpus * node_count / trace.processors, 1),
				      0, job->time_limit};
	}
	if (shape.limit && drand48() < 0.4)
		return shape;
	double power = drand48() * log2(node_count / 2.0);

	shape = (struct shape){(uint32_t)exp2(drand48() < 0.75 ? floor(power) : power), 0,
			       60 * (drand48() < 0.8 ? minutes[lrand48() % ARRAY_SIZE(minutes)]
						     : 1 + lrand48() % 1440)};
	if (drand48() < 1.0 / 3)
		shape = (struct shape){0, 1u << lrand48() % 5, shape.limit};
	return shape;
}

static void submit(struct core *core, struct shape shape)
{
	Yh__Allocate request = YH__ALLOCATE__INIT;
	Yh__Identity identity = YH__IDENTITY__INIT;
	Yh__Demand demand = YH__DEMAND__INIT;
	uint8_t token[RPC_TOKEN_SIZE] = {0};
	uint32_t id = core->next_job;
	struct holder holder = {0};
	struct error error;

	memcpy(token, &id, sizeof(id));
	demand.name = request.work_directory = request.submit_host = identity.user = "bench";
	demand.has_min_nodes = demand.has_max_nodes = demand.has_exclusive = demand.exclusive =
		shape.nodes > 0;
	demand.min_nodes = demand.max_nodes = shape.nodes;
	demand.has_cpus_per_task = demand.has_memory_per_cpu = shape.cpus > 0;
	demand.cpus_per_task = shape.cpus;
	demand.memory_per_cpu = MEMORY / CPUS;
	MESSAGE_SET(&demand, time_limit, shape.limit);
	request.demand = &demand;
	if (core_allocate(core, &(struct applicant){1, token, &holder},
			  &(struct user){.identity = &identity}, &request, &error) < 0) {
		fprintf(stderr, "pass: %s\n", error.text);
		exit(1);
	}
	core_find_job(core, id)->lease.waived = true;
	core_drop_holder(core, &holder);
}

static double cpu_time(void)
{
	return (double)clock_read(CLOCK_THREAD_CPUTIME_ID) / MILLISECOND;
}

/* Returns the time of the longest slice. */
static double settle(struct core *core)
{
	double longest = 0;

	while (core_next_deadline(core) <= core->now.steady) {
		double began = cpu_time();

		core_advance(core);
		longest = MAX(longest, cpu_time() - began);
	}
	return longest;
}

static void wait_for(struct core *core, int64_t time)
{
	core_set_time(core, (struct instant){core->now.steady + time, core->now.wall + time});
}

static uint32_t count_pending(const struct core *core, bool only_planned)
{
	uint32_t count = 0;

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item)
		count += job->state == YH__JOB_STATE__JOB_PENDING &&
			 (!only_planned || job_planned_start(core, job));
	return count;
}

static struct core *boot(struct conf *conf)
{
	struct core *core = core_create(conf, (struct instant){SECOND, 1700000000 * SECOND});

	for (uint32_t i = 0; i < node_count; i++) {
		Yh__Register request = YH__REGISTER__INIT;

		request.node = conf->nodes[i].name;
		request.paths = "simulated";
		core_register(core, &request, NULL);
	}
	return core;
}

int main(int argc, char **argv)
{
	uint64_t nodes = 0, jobs = 0, passes = 0;
	struct error error = {"usage: pass NODES JOBS PASSES [TRACE]"};
	AUTO(conf) conf = NULL;

	if (argc < 4 || number_parse(argv[1], 4, CONF_MAX_NODES, &nodes, &error) ||
	    number_parse(argv[2], 1, 1000000, &jobs, &error) ||
	    number_parse(argv[3], 1, 100, &passes, &error) ||
	    (argv[4] && workload_read_trace(&trace, argv[4], &error)))
		return fprintf(stderr, "pass: %s\n", error.text) > 0;
	node_count = nodes;
	trace.processors = trace.processors ?: node_count;
	AUTO_FREE char *lines = xasprintf("ClusterName=bench\nSlurmctldHost=head\nSlurmdTimeout=0\n"
					  "NodeName=cn[1-%u] CPUs=%d RealMemory=%d\n"
					  "PartitionName=work Nodes=ALL Default=YES",
					  node_count, CPUS, MEMORY);

	if (conf_load_amended(NULL, lines, NULL, &conf, &error))
		return fprintf(stderr, "pass: %s\n", error.text) > 0;
	struct core *core = boot(conf);

	/* Jobs come apart in time, so that those that start do not end together. */
	for (uint32_t pending = 0; pending < jobs; pending = count_pending(core, false)) {
		for (uint32_t i = 0; i < MIN(jobs - pending, 10); i++)
			submit(core, next_shape());
		wait_for(core, 20 * MILLISECOND);
		settle(core);
	}
	while (passes--) {
		wait_for(core, 2 * SECOND);
		settle(core);
		wait_for(core, 2 * SECOND);
		core->plan_is_outdated = true;
		double began = cpu_time(), longest = settle(core);

		printf("%.3f %.3f %u\n", cpu_time() - began, longest, count_pending(core, true));
	}
	core_destroy(core);
	workload_release(&trace);
	return 0;
}
