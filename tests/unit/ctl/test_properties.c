/* Random histories of jobs, steps, faults and crashes, with the books checked after every event. */
#include "ctl/core/demand.h"
#include "ctl/core/policy/patrons.h"
#include "tests/unit/ctl/cluster.h"

#define UNEVEN_NODES                                                                              \
	"NodeName=cn[0-1] CPUs=4 RealMemory=1000 Weight=2 Gres=gpu:a:2,gpu:b:1\n"                 \
	"NodeName=cn2 Sockets=2 CoresPerSocket=3 ThreadsPerCore=2 RealMemory=1000 Gres=gpu:b:4\n" \
	"NodeName=cn[3-5] CPUs=2 RealMemory=400\nMinJobAge=20\nGresTypes=gpu\n"                   \
	"PartitionName=work Nodes=ALL Default=YES\nPartitionName=few Nodes=cn[2-4]\n"

static const char *const clusters[] = {
	UNEVEN_NODES,
	UNEVEN_NODES "SelectTypeParameters=CR_Core_Memory DefMemPerCPU=50\n",
	UNEVEN_NODES "SelectTypeParameters=CR_Socket_Memory MaxMemPerCPU=200\n",
};

enum { NODES = 6, SEEDS = 150, EVENTS = 400, RECENT = 16 };

struct history {
	uint64_t seed;
	struct cluster *cluster;
	struct asker *recent[RECENT];
	uint32_t next;
};

static const struct rangeset *gpus_of(const struct holding *holding)
{
	return holding_units(holding, "gpu");
}

static void add_once(struct rangeset *sum, const struct rangeset *part)
{
	assert_false(rangeset_overlaps(sum, part));
	rangeset_add_set(sum, part);
}

static void assert_within(const struct rangeset *part, const struct rangeset *whole)
{
	for (size_t i = 0; i < part->count; i++)
		assert_true(rangeset_covers(whole, part->ranges[i]));
}

static void check_loans(const struct job *job, uint32_t place)
{
	const struct share *whole = &job->claim.shares[place];
	const struct holding *booked =
		job->claim.loans ? &job->claim.loans[place].reserved : &holding_of_nothing;
	AUTO_RANGESET struct rangeset cpus = {0}, gpus = {0};

	LIST_FOR_EACH(struct step, step, &job->started_steps, item) {
		const struct share *share = claim_find(&step->claim, whole->node);

		if (!share || share->state == SHARE_FREE)
			continue;
		assert_within(&share->holding->cpus, &whole->holding->cpus);
		assert_within(gpus_of(share->holding), gpus_of(whole->holding));
		if (step->reserves)
			add_once(&cpus, &share->holding->cpus);
		if (step->reserves && demand_names_generics(step->demand))
			add_once(&gpus, gpus_of(share->holding));
	}
	assert_true(rangeset_equals(&cpus, &booked->cpus));
	assert_true(rangeset_equals(&gpus, gpus_of(booked)));
}

static void check_holdings(const struct core *core, uint32_t index)
{
	const struct node *node = &core->nodes[index];
	AUTO_RANGESET struct rangeset cpus = {0}, gpus = {0};

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		const struct share *share = claim_find(&job->claim, index);

		if (share && share->state != SHARE_FREE) {
			assert_int_equal(rangeset_size(&share->holding->cpus), share->cpus);
			add_once(&cpus, &share->holding->cpus);
			add_once(&gpus, gpus_of(share->holding));
		}
	}
	assert_true(rangeset_equals(&cpus, &node->held.cpus));
	assert_true(rangeset_equals(&gpus, gpus_of(&node->held)));
	RANGESET_FOR_EACH(cpu, &cpus)
		assert_true(cpu < node->conf->cpus);
	RANGESET_FOR_EACH(gpu, &gpus)
		assert_true(gpu < generics_total(node->conf->generics, "gpu", ""));
}

/* A job or step has at least what it asked for. */
static void check_resources(const Yh__Demand *demand, const struct claim *claim)
{
	uint32_t total = 0;

	for (uint32_t i = 0; i < claim->count; i++) {
		const struct share *share = &claim->shares[i];
		uint32_t gpus = rangeset_size(gpus_of(share->holding));

		assert_true(gpus >=
			    MAX(demand->gpus_per_node, demand->gpus_per_task * share->tasks));
		assert_true(!demand->ntasks_per_gpu ||
			    gpus * demand->ntasks_per_gpu >= share->tasks);
		assert_true(share->memory >= demand->memory_per_node);
		total += gpus;
	}
	assert_true(total >= demand->gpus);
}

static void check_steps(const struct core *core, const struct job *job)
{
	struct usage reserved[NODES] = {0};

	LIST_FOR_EACH(struct step, step, &job->started_steps, item) {
		check_resources(step->demand, &step->claim);
		for (uint32_t i = 0; i < step->claim.count; i++) {
			const struct share *share = &step->claim.shares[i];
			bool reserves = step->reserves && share->state != SHARE_FREE;

			assert_in_range(share->cpus, 1, claim_find(&job->claim, share->node)->cpus);
			reserved[share->node].users += step->state == RUNNING;
			reserved[share->node].cpus += reserves ? share->cpus : 0;
			reserved[share->node].memory += reserves ? share->memory : 0;
		}
	}
	for (uint32_t i = 0; i < job->claim.count; i++) {
		const struct share *share = &job->claim.shares[i];
		uint32_t memory = core->conf->nodes[share->node].memory;

		check_loans(job, i);
		assert_memory_equal(&reserved[share->node], &job->step_usage[i], sizeof(*reserved));
		assert_in_range(reserved[share->node].cpus, 0, share->cpus);
		assert_in_range(reserved[share->node].memory, 0,
				share->memory ? share->memory : memory);
	}
}

static void check_grant(const struct job *job)
{
	const Yh__Demand *demand = job->request->demand;
	uint32_t tasks = 0;

	for (uint32_t i = 0; i < job->claim.count; i++) {
		const struct share *share = &job->claim.shares[i];

		assert_in_range(share->tasks, 1,
				demand->has_tasks_per_node ? demand->tasks_per_node : 512);
		if (!demand->overcommit)
			assert_true(share->cpus >= share->tasks * MAX(demand->cpus_per_task, 1));
		tasks += share->tasks;
	}
	if (demand->has_tasks)
		assert_int_equal(tasks, demand->tasks);
}

static void check_books(const struct core *core)
{
	struct usage held[NODES] = {0};

	LIST_FOR_EACH(struct job, job, &core->jobs, all_item) {
		for (uint32_t i = 0; i < job->claim.count; i++) {
			const struct share *share = &job->claim.shares[i];

			assert_int_equal(share->state == SHARE_IN_USE, job->state == RUNNING);
			if (share->state != SHARE_FREE) {
				held[share->node].cpus += share->cpus;
				held[share->node].memory += share->memory;
			}
		}
		if (job->state == RUNNING) {
			check_grant(job);
			check_resources(job->request->demand, &job->claim);
			check_steps(core, job);
		}
	}
	for (uint32_t i = 0; i < NODES; i++) {
		const struct node *node = &core->nodes[i];

		check_holdings(core, i);
		assert_int_equal(held[i].cpus, node->running.cpus + node->completing.cpus);
		assert_int_equal(held[i].memory, node->running.memory + node->completing.memory);
		assert_in_range(held[i].cpus, 0, node->conf->cpus);
		assert_in_range(held[i].memory, 0, node->conf->memory);
		assert_false(node->down && node->running.users);
	}
}

static char *random_options(uint64_t *seed)
{
	static const struct {
		const char *prefix;
		uint32_t least, spread, one_in;
	} numbered[] = {
		{"N=", 1, 3, 4},
		{"N=1-", 1, 6, 8},
		{"n=", 1, 6, 2},
		{"c=", 1, 2, 5},
		{"per=", 1, 3, 6},
		{"mem=", 0, 600, 3},
		{"t=", 1, 40, 4},
		{"w=cn", 0, NODES, 8},
		{"x=cn", 0, NODES, 8},
		{"gpus=", 1, 5, 12},
		{"gpus_per_node=", 1, 2, 12},
		{"gpus_per_task=", 1, 2, 12},
		{"ntasks_per_gpu=", 1, 3, 16},
		{"cpus_per_gpu=", 1, 2, 24},
		{"gres=gpu:b:", 1, 2, 16},
		{"sockets_per_node=", 1, 2, 16},
		{"cores_per_socket=", 1, 2, 24},
		{"threads_per_core=", 1, 2, 16},
		{"tasks_per_socket=", 1, 3, 16},
		{"tasks_per_core=", 1, 2, 16},
	};
	static const char *const flags[] = {"X", "X", "O", "step", "detached", "p=few"};
	AUTO_BUFFER struct buffer text = {0};

	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++)
		if (test_random(seed, numbered[i].one_in) == 0)
			buffer_printf(&text, "%s%u ", numbered[i].prefix,
				      numbered[i].least + test_random(seed, numbered[i].spread));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (test_random(seed, 4) == 0)
			buffer_printf(&text, "%s ", flags[i]);
	return buffer_take_text(&text);
}

static void remember(struct history *history, struct asker *asker)
{
	if (asker->result >= 0)
		history->recent[history->next++ % RECENT] = asker;
}

/* Whatever a caller has been told must still be so, or have gone further, after a crash. */
static void crash(struct history *history)
{
	cluster_restart(history->cluster, NULL, false);
	for (size_t i = 0; i < RECENT; i++) {
		const struct asker *before = history->recent[i];

		if (!before || !before->notices)
			continue;
		struct asker *after = ask_again(history->cluster, before, true);

		assert_true(after->kind >= before->kind);
		if (!before->for_step && before->kind != NOTICE_ENDED)
			assert_int_equal(after->job, before->job);
		if (before->kind == NOTICE_GRANTED && after->kind == NOTICE_GRANTED)
			assert_string_equal(after->grant, before->grant);
		history->recent[i] = after;
	}
}

static void act(struct history *history)
{
	struct cluster *cluster = history->cluster;
	struct asker *someone = history->recent[test_random(&history->seed, RECENT)];
	AUTO_FREE char *options = random_options(&history->seed);
	uint32_t choice = test_random(&history->seed, 100);
	uint32_t node = test_random(&history->seed, NODES);

	if (choice < 20 || !someone)
		remember(history, ask_job(cluster, options));
	else if (choice < 45)
		remember(history, ask_step(cluster, someone->job, options));
	else if (choice < 57)
		finish(cluster, someone, 0);
	else if (choice < 63)
		cancel(cluster, someone);
	else if (choice < 66)
		hang_up(cluster, someone);
	else if (choice < 70)
		set_node(cluster, node, choice % 2 ? DEAD : SLOW);
	else if (choice < 85)
		set_node(cluster, node, OBEYS);
	else if (choice < 87)
		register_node(cluster, node, true);
	else if (choice < 98)
		cluster_wait(cluster, test_random(&history->seed, 15000) * MILLISECOND);
	else
		crash(history);
}

/* With every node well, the queues empty as running jobs are cancelled, and nothing is left. */
static void wind_up(struct cluster *cluster)
{
	const struct core *core = cluster->core;

	for (uint32_t node = 0; node < NODES; node++)
		set_node(cluster, node, OBEYS);
	cluster_wait(cluster, 11 * SECOND);
	for (const struct job *job; (job = LIST_FIRST_OF(&core->running, struct job, item));) {
		cancel(cluster, &(struct asker){.job = job->id});
		check_books(core);
	}
	cluster_wait(cluster, 22 * SECOND);
	check_books(core);
	assert_int_equal(core->job_index.count + core->step_index.count + core->lease_index.count,
			 0);
	assert_int_equal(core->agenda.count - (alarm_time(&core->policy->alarm) != NEVER), 1);
}

TEST(nothing_is_ever_allocated_twice_lost_or_leaked)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		AUTO(cluster) cluster = cluster_create(clusters[seed % ARRAY_SIZE(clusters)]);
		struct history history = {.seed = seed, .cluster = cluster};

		for (int event = 0; event < EVENTS; event++) {
			act(&history);
			check_books(cluster->core);
		}
		wind_up(cluster);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_ever_allocated_twice_lost_or_leaked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
