/* Which jobs may jump the queue, and when the others are told that they will start. */
#include "tests/unit/ctl/cluster.h"

#define WORK "\nPartitionName=work Nodes=ALL Default=YES\n"
#define FOUR "NodeName=cn[0-3] CPUs=1" WORK
#define ONE_BIG "GresTypes=gpu\nLicenses=x:2\nNodeName=cn0 CPUs=8 RealMemory=800 Gres=gpu:2" WORK

TEST(the_manuals_example)
{
	AUTO(cluster) cluster = cluster_create("NodeName=cn[0-127] CPUs=1" WORK);

	ask_job(cluster, "N=64 t=7200");
	cluster_wait(cluster, 120 * SECOND);
	struct asker *wide = ask_job(cluster, "N=128 t=600"),
		     *too_long = ask_job(cluster, "N=32 t=7081");
	struct asker *fitting = ask_job(cluster, "N=32 t=7080");

	assert_waits(cluster, wide, "Resources");
	assert_waits(cluster, too_long, "Priority");
	assert_state(cluster, fitting, RUNNING);
	assert_int_equal(fitting->notices, 1);
	assert_int_equal(planned_start_of(cluster, wide), 7200);
	assert_int_equal(planned_start_of(cluster, too_long), 7800);
}

TEST(each_resource_is_kept_for_the_job_ahead_and_the_rest_is_not)
{
	static const char *const cases[][4] = {
		/* running, waiting, in its way, beside it */
		{"c=4 t=100", "c=6 t=100", "c=3 t=101", "c=2 t=999"},
		{"mem=400 t=100", "mem=600 t=100", "mem=201 t=101", "mem=200 t=999"},
		{"gres=gpu:1 t=100", "gres=gpu:2 t=100", "gres=gpu:1 t=101", "t=999"},
		{"L=x t=100", "L=x:2 t=100", "L=x t=101", "L=x t=100"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(cluster) cluster = cluster_create(ONE_BIG);

		ask_job(cluster, cases[i][0]);
		struct asker *ahead = ask_job(cluster, cases[i][1]);

		assert_state(cluster, ask_job(cluster, cases[i][2]), PENDING);
		assert_state(cluster, ask_job(cluster, cases[i][3]), RUNNING);
		assert_int_equal(planned_start_of(cluster, ahead), 100);
		cluster_wait(cluster, 100 * SECOND);
		assert_state(cluster, ahead, RUNNING);
	}
}

static bool is_backfilled_past_the_second(const char *conf)
{
	AUTO(cluster) cluster = cluster_create(conf);

	ask_job(cluster, "N=3 t=100");
	ask_job(cluster, "N=2 t=100");
	ask_job(cluster, "N=4 t=100");
	return job_of(cluster, ask_job(cluster, "N=1 t=1000"))->state == RUNNING;
}

TEST(every_job_holds_a_start_unless_that_is_capped)
{
	assert_false(is_backfilled_past_the_second(FOUR));
	assert_true(is_backfilled_past_the_second(FOUR "SchedulerParameters=bf_max_job_plan=1"));
	assert_true(is_backfilled_past_the_second(FOUR "SchedulerParameters=bf_window=2"));
	assert_false(
		is_backfilled_past_the_second(FOUR "SchedulerParameters=bf_window=2,max_job_bf=2"));
	assert_false(is_backfilled_past_the_second(
		FOUR "SchedulerParameters=bf_window=2,bf_max_job_user=2"));
	assert_false(is_backfilled_past_the_second(
		FOUR "SchedulerParameters=bf_window=2\nSchedulerType=sched/builtin"));
}

TEST(without_backfill_starts_are_still_foretold_and_in_order)
{
	AUTO(cluster) cluster = cluster_create(FOUR "SchedulerType=sched/builtin");

	ask_job(cluster, "N=3 t=100");
	assert_int_equal(planned_start_of(cluster, ask_job(cluster, "N=4 t=50")), 100);
	assert_int_equal(planned_start_of(cluster, ask_job(cluster, "t=10")), 150);
}

TEST(a_job_with_no_limit_overtakes_none_and_leaves_starts_unknown)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	ask_job(cluster, "");
	assert_int_equal(planned_start_of(cluster, ask_job(cluster, "N=4")), -1);
	assert_state(cluster, ask_job(cluster, ""), PENDING);
	assert_state(cluster, ask_job(cluster, "t=600"), RUNNING);
}

TEST(a_least_time_gets_as_much_as_fits)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	ask_job(cluster, "N=2 t=630");
	ask_job(cluster, "N=4 t=60");
	assert_state(cluster, ask_job(cluster, "t=3600 least_time=660"), PENDING);
	assert_int_equal(job_of(cluster, ask_job(cluster, "t=3600 least_time=120"))->time_limit,
			 600);
}

TEST(room_that_a_cancelled_or_finished_job_leaves_is_used_at_once)
{
	AUTO(cluster) cluster = cluster_create(FOUR);
	struct asker *first = ask_job(cluster, "N=2 t=100");

	ask_job(cluster, "t=50");
	struct asker *three = ask_job(cluster, "N=3 t=100"), *four = ask_job(cluster, "N=4 t=100");
	struct asker *last = ask_job(cluster, "t=1000");

	assert_state(cluster, last, PENDING);
	cancel(cluster, four);
	assert_state(cluster, last, RUNNING);
	finish(cluster, first, 0);
	assert_int_equal(planned_start_of(cluster, three), 50);
}

TEST(tasks_of_an_array_are_backfilled_as_far_as_they_fit)
{
	AUTO(cluster) cluster = cluster_create(FOUR);

	ask_job(cluster, "t=100");
	ask_job(cluster, "N=4 t=100");
	ask_job(cluster, "array=0-9 t=100");
	for (uint32_t node = 0; node < 4; node++)
		assert_int_equal(cluster->core->nodes[node].running.users, 1);
}

TEST(nothing_starts_while_a_job_has_only_just_begun_to_complete)
{
	AUTO(cluster) cluster = cluster_create(FOUR "CompleteWait=5");
	struct asker *first = ask_job(cluster, "");

	set_node(cluster, 0, SLOW);
	finish(cluster, first, 0);
	struct asker *next = ask_job(cluster, "");

	cluster_wait(cluster, 4 * SECOND);
	assert_state(cluster, next, PENDING);
	cluster_wait(cluster, SECOND);
	assert_state(cluster, next, RUNNING);
}

TEST(short_jobs_go_first_until_a_long_one_has_waited_for_its_guard)
{
	AUTO(cluster)
	cluster = cluster_create(FOUR "SchedulerParameters=short_first,short_first_guard=2");

	ask_job(cluster, "N=4 t=100");
	struct asker *lengthy = ask_job(cluster, "N=4 t=9000"),
		     *early = ask_job(cluster, "N=4 t=50");

	cluster_wait(cluster, 100 * SECOND);
	assert_state(cluster, early, RUNNING);
	ask_job(cluster, "N=4 t=50");
	cluster_wait(cluster, 50 * SECOND);
	assert_state(cluster, lengthy, RUNNING);
}

TEST(a_job_on_nodes_that_none_ahead_can_have_does_not_wait_for_a_long_pass)
{
	AUTO(cluster) cluster = cluster_create(FOUR "PartitionName=small Nodes=cn3\n");

	for (int i = 0; i < 2000; i++)
		ask_job(cluster, "p=small t=100");
	for (int i = 0; i < 3; i++) {
		struct asker *launch = ask_job(cluster, "N=3");

		assert_state(cluster, launch, RUNNING);
		assert_int_equal(finish(cluster, launch, 0), 0);
	}
	assert_state(cluster, ask_job(cluster, "N=4"), PENDING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_manuals_example),
		cmocka_unit_test(each_resource_is_kept_for_the_job_ahead_and_the_rest_is_not),
		cmocka_unit_test(every_job_holds_a_start_unless_that_is_capped),
		cmocka_unit_test(without_backfill_starts_are_still_foretold_and_in_order),
		cmocka_unit_test(a_job_with_no_limit_overtakes_none_and_leaves_starts_unknown),
		cmocka_unit_test(a_least_time_gets_as_much_as_fits),
		cmocka_unit_test(room_that_a_cancelled_or_finished_job_leaves_is_used_at_once),
		cmocka_unit_test(tasks_of_an_array_are_backfilled_as_far_as_they_fit),
		cmocka_unit_test(nothing_starts_while_a_job_has_only_just_begun_to_complete),
		cmocka_unit_test(short_jobs_go_first_until_a_long_one_has_waited_for_its_guard),
		cmocka_unit_test(
			a_job_on_nodes_that_none_ahead_can_have_does_not_wait_for_a_long_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
