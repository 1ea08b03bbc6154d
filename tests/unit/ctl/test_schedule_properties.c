/* Seeded random workloads, with what must hold of every schedule checked at every step. */
#include <stdio.h>
#include <string.h>

#include "ctl/core/backfill/backfill.h"
#include "ctl/core/reservation/reservation.h"
#include "tests/unit/ctl/cluster.h"

enum { JOBS = 60, NODES = 8, SEEDS = 60, LICENSES = 4 };

#define CLUSTER                                                       \
	"MinJobAge=0\nSlurmdTimeout=0\nGresTypes=gpu\nLicenses=x:4\n" \
	"NodeName=cn[0-4] CPUs=4 RealMemory=400 Features=a\n"         \
	"NodeName=cn[5-7] CPUs=8 RealMemory=800 Gres=gpu:2\n"         \
	"PartitionName=work Nodes=ALL Default=YES\nPartitionName=side Nodes=cn[3-6] "

struct trial {
	struct cluster *cluster;
	unsigned short random[3];
	struct asker *askers[JOBS];
	int64_t promised[JOBS];
	size_t count;
};

static uint32_t roll(struct trial *trial, uint32_t bound)
{
	return nrand48(trial->random) % bound;
}

static void submit_any(struct trial *trial)
{
	static const char *const sizes[] = {"n=1",     "c=3",	"n=7",	     "N=2 X",
					    "N=3 n=6", "N=1-3", "N=4 per=4", "n=2 c=2"};
	static const char *const wishes[] = {"",
					     "",
					     "mem=150",
					     "memory_per_cpu=90",
					     "gres=gpu:1",
					     "L=x:2",
					     "L=x:3",
					     "C=a",
					     "w=cn4",
					     "x=cn[3,5]",
					     "contiguous",
					     "p=side",
					     "p=side,work",
					     "r=own",
					     "least_time=60"};
	char options[TEXT_SIZE];

	snprintf(options, sizeof(options), "batch t=%u %s %s", 60 + 30 * roll(trial, 12),
		 sizes[roll(trial, ARRAY_SIZE(sizes))], wishes[roll(trial, ARRAY_SIZE(wishes))]);
	struct asker *asker = ask_job(trial->cluster, options);

	if (asker->result == 0)
		trial->askers[trial->count++] = asker;
}

static void check_job(const struct core *core, const struct job *job)
{
	const struct reservation *own = job_reservation(core, job);

	assert_true(job_run_time(job, core->now.wall) <= job->time_limit * SECOND);
	assert_true(!job_terms(job)->reservation || (own && own->is_active));
	for (uint32_t i = 0; i < job->claim.count; i++) {
		uint32_t node = job->claim.shares[i].node;

		assert_true(bitmap_test(job->queue->partition->nodes, node));
		/* A suspended job's time limit moves, so it may be resumed in another's
		 * reservation. */
		FOR_EACH_RESERVATION(each, core)
			if (each->is_active && each->nodes && !job_course(job)->switches)
				assert_int_equal(bitmap_test(each->nodes, node), each == own);
	}
}

/* From the jobs alone, and not from what the core has counted. */
static void check_holdings(const struct core *core)
{
	struct holding held[NODES] = {0};
	uint64_t memory[NODES] = {0}, licenses = 0;

	LIST_FOR_EACH(struct job, job, &core->running, item) {
		check_job(core, job);
		licenses += job_terms(job)->licenses
				    ? strtoul(job_terms(job)->licenses + 2, NULL, 10)
				    : 0;
		for (const struct share *share = job->claim.shares;
		     share < job->claim.shares + job->claim.count; share++) {
			struct holding *node = &held[share->node];

			assert_false(rangeset_overlaps(holding_units(node, "gpu"),
						       holding_units(share->holding, "gpu")));
			holding_add_units(node, "gpu", holding_units(share->holding, "gpu"));
			memory[share->node] += share->memory;
			if (job->state != RUNNING)
				continue;
			assert_false(rangeset_overlaps(&node->cpus, &share->holding->cpus));
			rangeset_add_set(&node->cpus, &share->holding->cpus);
		}
	}
	assert_true(licenses <= LICENSES);
	for (uint32_t i = 0; i < NODES; i++) {
		assert_true(memory[i] <= core->conf->nodes[i].memory);
		holding_release(&held[i]);
	}
}

static void pass_time(struct trial *trial, bool ends_early)
{
	cluster_wait(trial->cluster, 10 * SECOND);
	check_holdings(trial->cluster->core);
	const struct asker *asker = trial->askers[roll(trial, trial->count)];

	if (ends_early && job_of(trial->cluster, asker)->state == RUNNING)
		finish(trial->cluster, asker, 0);
}

/* But for those whose reservation has ended, every job has had its turn by then. */
static void drain(struct trial *trial, bool ends_early)
{
	for (int step = 0; step < JOBS * 45; step++)
		pass_time(trial, ends_early);
	for (size_t i = 0; i < trial->count; i++) {
		const struct job *job = job_of(trial->cluster, trial->askers[i]);

		assert_true(job->ended || job->reason == YH__STORE__REASON__RESERVATION_DELETED);
	}
}

TEST(nothing_is_given_twice_and_every_job_runs_in_the_end)
{
	static const char *const policies[] = {
		CLUSTER,
		CLUSTER "\nSchedulerType=sched/builtin",
		CLUSTER "\nSchedulerParameters=short_first,bf_max_job_plan=1",
		CLUSTER "\nPriorityWeightAge=100\nPriorityWeightJobSize=50\nPriorityMaxAge="
			"30\nSchedulerParameters=max_job_bf=3",
		CLUSTER "PriorityTier=2\nPreemptType=preempt/partition_prio\nPreemptMode=REQUEUE",
		CLUSTER "PriorityTier=2\nPreemptType=preempt/partition_prio\nPreemptMode=SUSPEND",
	};

	for (int seed = 0; seed < SEEDS; seed++) {
		AUTO(cluster) cluster = cluster_create(policies[seed % ARRAY_SIZE(policies)]);
		struct trial trial = {cluster, .random = {seed, seed, 1}};

		assert_string_equal(
			reserve(cluster, "own", "start=200 duration=15 users=alice nodes=cn[2-5]"),
			"");
		assert_string_equal(
			reserve(cluster, "stop", "start=1500 duration=3 users=root nodes=ALL"), "");
		while (trial.count < JOBS) {
			submit_any(&trial);
			if (trial.count && roll(&trial, 2))
				pass_time(&trial, true);
			if (roll(&trial, 50) == 0)
				cluster_restart(cluster, NULL, false);
		}
		drain(&trial, true);
	}
}

/*
 * Once a job is the foremost that waits, only jobs from behind it could make it late. Before that,
 * jobs ahead of it may: they are not bound to the nodes that were planned for them.
 */
static void check_promise(struct trial *trial)
{
	for (size_t i = 0; i < trial->count; i++) {
		const struct job *job = job_of(trial->cluster, trial->askers[i]);

		if (trial->promised[i]) /* which is in whole seconds */
			assert_true((job->started ?: trial->cluster->now.wall) - SECOND <
				    trial->promised[i]);
		if (job->started)
			continue;
		trial->promised[i] =
			trial->promised[i] ?: job_planned_start(trial->cluster->core, job);
		assert_true(trial->promised[i]);
		return;
	}
}

TEST(backfill_never_makes_the_foremost_job_late)
{
	size_t overtakers = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		AUTO(cluster) cluster = cluster_create(CLUSTER);
		struct trial trial = {cluster, .random = {seed, seed, 2}};

		for (int step = 0; step < JOBS * 20; step++) {
			while (!trial.count || (trial.count < JOBS && roll(&trial, 2)))
				submit_any(&trial);
			check_promise(&trial);
			pass_time(&trial, seed % 2);
		}
		for (size_t i = 1; i < trial.count; i++)
			overtakers += job_of(cluster, trial.askers[i])->started <
				      job_of(cluster, trial.askers[i - 1])->started;
	}
	assert_true(overtakers > SEEDS * JOBS / 10);
}

TEST(a_new_job_changes_no_planned_start_and_takes_nothing_that_is_planned)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		AUTO(cluster)
		cluster = cluster_create("MinJobAge=0\nSlurmdTimeout=0\nNodeName=cn[0-7] CPUs=1\n"
					 "PartitionName=work Nodes=ALL Default=YES");
		struct trial trial = {cluster, .random = {seed, seed, 3}};
		char options[TEXT_SIZE];

		for (; trial.count < JOBS; trial.count++) {
			snprintf(options, sizeof(options), "batch N=%u t=%u", 1 + roll(&trial, 8),
				 10 + roll(&trial, 300));
			trial.askers[trial.count] = ask_job(cluster, options);
			trial.promised[trial.count] =
				planned_start_of(cluster, trial.askers[trial.count]);
		}
		/* The proof that the plan can be kept: at no planned start are too many nodes in
		 * use. */
		for (size_t i = 0; i < JOBS; i++) {
			int64_t moment = MAX(trial.promised[i], 0), nodes = 0;

			assert_int_equal(planned_start_of(cluster, trial.askers[i]),
					 trial.promised[i]);
			for (size_t j = 0; j < JOBS; j++) {
				const struct job *job = job_of(cluster, trial.askers[j]);
				int64_t start = MAX(trial.promised[j], 0);

				nodes += start <= moment && moment < start + job->time_limit
						 ? job->node_count
						 : 0;
			}
			assert_true(nodes <= NODES);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_given_twice_and_every_job_runs_in_the_end),
		cmocka_unit_test(backfill_never_makes_the_foremost_job_late),
		cmocka_unit_test(
			a_new_job_changes_no_planned_start_and_takes_nothing_that_is_planned),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
