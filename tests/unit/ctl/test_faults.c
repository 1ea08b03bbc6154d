/* YH_SEEDS says how many worlds to run, and YH_FIRST_SEED replays one that has failed. */
#include "tests/unit/ctl/world.h"

/* For all to end once nothing more fails. */
#define CALM_TIME (400 * SECOND)

static void check_job(const struct world *world, const struct submitter *submitter)
{
	const struct job *job = core_find_job(world->core, submitter->job);

	WORLD_CHECK(world, job && job->concluded);
	const struct fate *fates = &world->fates[(size_t)job->id * WORLD_RUNS];

	if (job->state == YH__JOB_STATE__JOB_COMPLETED)
		WORLD_CHECK(world, fates[job->run].has_finished);
	else if (job->state == YH__JOB_STATE__JOB_CANCELLED)
		WORLD_CHECK(world, submitter->has_cancelled);
	else
		WORLD_CHECK(world,
			    job->state == YH__JOB_STATE__JOB_TIMEOUT && job->time_limit < 60);
	/* The controller knows of every run that there has been. */
	for (uint32_t run = job->run + 1; run < WORLD_RUNS; run++)
		WORLD_CHECK(world, fates[run].node < 0);
}

static uint64_t number_from(const char *variable, uint64_t otherwise)
{
	const char *text = getenv(variable);

	return text ? strtoull(text, NULL, 10) : otherwise;
}

TEST(every_acknowledged_job_runs_once_and_ends_and_nothing_is_left)
{
	uint64_t first = number_from("YH_FIRST_SEED", 0), crashes = 0, requeues = 0;
	uint64_t count = number_from("YH_SEEDS", 300);

	for (uint64_t seed = first; seed < first + count; seed++) {
		AUTO(world) world = world_create(seed);

		world_run(world, world->calm_from + CALM_TIME);
		WORLD_CHECK(world, world->core && world->core->next_job == WORLD_JOBS + 1);
		for (uint32_t i = 0; i < WORLD_JOBS; i++) {
			check_job(world, &world->submitters[i]);
			requeues += core_find_job(world->core, i + 1)->run;
		}
		for (uint32_t i = 0; i < WORLD_NODES; i++) {
			const struct node *node = &world->core->nodes[i];

			WORLD_CHECK(world, !world->nodes[i].busy_cpus && !node->held.cpus.count);
			WORLD_CHECK(world, node_is_unused(node) && node_is_expected(node));
		}
		crashes += world->epoch - 1;
	}
	print_message("%llu crashes of the controller, and %llu requeues\n",
		      (unsigned long long)crashes, (unsigned long long)requeues);
	assert_true(count < 10 || (crashes && requeues));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_acknowledged_job_runs_once_and_ends_and_nothing_is_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
