/* Steps within a job. */
#include "tests/unit/ctl/cluster.h"

static void assert_step(const char *job, const char *step, const char *expected)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	assert_string_equal(grant_of(ask_step(cluster, ask_job(cluster, job)->job, step)),
			    expected);
}

TEST(a_step_with_no_size_takes_the_jobs)
{
	assert_step("N=3 X", "", "cn[0-2] tasks 1(x3) cpus 4(x3)");
	assert_step("n=10", "", "cn[0-2] tasks 4(x2),2 cpus 4(x2),2");
	assert_step("N=2 per=2 c=2", "", "cn[0-1] tasks 2(x2) cpus 4(x2)");
	assert_step("N=2 n=20 O", "", "cn[0-1] tasks 10(x2) cpus 4(x2)");
}

TEST(a_step_may_take_part_of_the_job)
{
	assert_step("N=4 X", "N=2", "cn[0-1] tasks 1(x2) cpus 4(x2)");
	assert_step("N=4 X", "n=2", "cn[0-1] tasks 1(x2) cpus 4(x2)");
	assert_step("N=4 X", "n=6 c=2", "cn[0-3] tasks 2(x2),1(x2) cpus 4(x2),2(x2)");
	assert_step("N=4 X", "n=6 X", "cn[0-1] tasks 4,2 cpus 4,2");
	assert_step("N=4 n=16", "w=cn2", "cn2 tasks 1 cpus 4");
	assert_step("N=4 n=16", "x=cn2", "cn[0-1,3] tasks 1(x3) cpus 4(x3)");
	assert_step("N=4 per=3", "N=1", "cn0 tasks 3 cpus 3");
}

TEST(the_manuals_uneven_job_is_laid_out_as_in_its_tables)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);

	ask_job(cluster, "w=cn[1-2] per=2");
	uint32_t job = ask_job(cluster, "n=12")->job;

	assert_granted(ask_step(cluster, job, "N=4 n=10"),
		       "cn[0-3] tasks 3,2(x2),3 cpus 4,2(x2),4");
	assert_granted(ask_step(cluster, job, "N=4 n=16 O"),
		       "cn[0-3] tasks 5,3(x2),5 cpus 4,2(x2),4");
}

TEST(a_step_cannot_have_more_than_its_job)
{
	assert_step(
		"N=2", "N=3",
		"Requested node configuration is not available: 3 nodes were asked for, and job "
		"1 has 2");
	assert_step(
		"N=2", "w=cn3",
		"Requested node configuration is not available: cn3 is not among job 1's nodes, "
		"cn[0-1]");
	assert_step(
		"N=2", "n=3",
		"More processors requested than permitted: 3 CPUs were asked for, and job 1 has "
		"2. Use --overcommit to run more tasks than CPUs");
	assert_step(
		"mem=100", "mem=101",
		"Memory specification can not be satisfied: 101 MB per node were asked for, and "
		"job 1 has 100");
}

TEST(only_a_running_job_has_steps)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *running = ask_job(cluster, "n=16");

	assert_refused(ask_step(cluster, 9, ""), "Invalid job id specified");
	assert_refused(ask_step(cluster, ask_job(cluster, "")->job, ""),
		       "Job is pending execution: job 2 has no nodes yet");
	cancel(cluster, running);
	assert_refused(ask_step(cluster, running->job, ""),
		       "Job/step already completing or completed: job 1 was cancelled by alice");
}

TEST(steps_that_share_cpus_start_at_once_on_the_least_busy_nodes)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t job = ask_job(cluster, "N=2")->job;

	assert_granted(ask_step(cluster, job, "n=1"), "cn0 tasks 1 cpus 1");
	assert_granted(ask_step(cluster, job, "n=1"), "cn1 tasks 1 cpus 1");
	assert_granted(ask_step(cluster, job, ""), "cn[0-1] tasks 1(x2) cpus 1(x2)");
	assert_granted(ask_step(cluster, job, "X"), "cn[0-1] tasks 1(x2) cpus 1(x2)");
}

TEST(exclusive_steps_queue_in_order_and_say_for_what)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t job = ask_job(cluster, "n=4")->job;
	struct asker *first = ask_step(cluster, job, "n=3 X");
	struct asker *large = ask_step(cluster, job, "n=4 X");
	struct asker *small = ask_step(cluster, job, "n=1 X");

	assert_waits(cluster, large, "Requested resources are in use by step 1.0");
	assert_waits(cluster, small, "Earlier steps of the job are waiting for resources");
	set_node(cluster, 0, SLOW);
	finish(cluster, first, 0);
	assert_granted(large, "cn0 tasks 4 cpus 4");
	assert_waits(cluster, small, "Requested resources are in use by step 1.1");

	/* A cancelled step's tasks may still be running, until its node says otherwise. */
	cancel(cluster, large);
	assert_int_equal(small->kind, NOTICE_QUEUED);
	set_node(cluster, 0, OBEYS);
	assert_granted(small, "cn0 tasks 1 cpus 1");
}

TEST(exclusive_steps_take_turns_at_memory_too)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t job = ask_job(cluster, "n=4 mem=100")->job;

	ask_step(cluster, job, "n=1 mem=60 X");
	assert_int_equal(ask_step(cluster, job, "n=1 mem=40 X")->kind, NOTICE_GRANTED);
	assert_waits(cluster, ask_step(cluster, job, "n=1 mem=1 X"),
		     "Requested resources are in use by steps 1.0, 1.1");
}

TEST(a_step_ends_alone_by_its_time_limit_or_its_lease)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	struct asker *job = ask_job(cluster, "");
	struct asker *timed = ask_step(cluster, job->job, "t=5");

	hang_up(cluster, ask_step(cluster, job->job, ""));
	cluster_wait(cluster, 5 * SECOND);
	assert_ended(timed, TIMEOUT, "reached its time limit of 0:05");
	assert_int_equal(job->state, RUNNING);
	assert_int_equal(job_of(cluster, job)->step_count, 0);
	assert_int_equal(cluster->releases, 2);
	assert_int_equal(finish(cluster, timed, 0), 0);
}

TEST(steps_end_with_their_job)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t job = ask_job(cluster, "t=60")->job;
	struct asker *running = ask_step(cluster, job, "X");
	struct asker *waiting = ask_step(cluster, job, "X");

	cluster_wait(cluster, 60 * SECOND);
	assert_ended(running, TIMEOUT, "ended with its job, which reached its time limit of 1:00");
	assert_ended(waiting, TIMEOUT, running->why);
	assert_string_equal(ask_again(cluster, running, true)->why, running->why);
	assert_int_equal(cluster->releases, 1);
}

TEST(aes_is_used_only_if_every_party_has_it)
{
	AUTO(cluster) cluster = cluster_create(FOUR_NODES);
	uint32_t job = ask_job(cluster, "N=4")->job;

	register_node(cluster, 3, false);
	assert_true(ask_step(cluster, job, "w=cn[0-2]")->uses_aes);
	assert_false(ask_step(cluster, job, "")->uses_aes);
	cluster->lacks_aes = true;
	assert_false(ask_step(cluster, job, "w=cn0")->uses_aes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_step_with_no_size_takes_the_jobs),
		cmocka_unit_test(a_step_may_take_part_of_the_job),
		cmocka_unit_test(the_manuals_uneven_job_is_laid_out_as_in_its_tables),
		cmocka_unit_test(a_step_cannot_have_more_than_its_job),
		cmocka_unit_test(only_a_running_job_has_steps),
		cmocka_unit_test(steps_that_share_cpus_start_at_once_on_the_least_busy_nodes),
		cmocka_unit_test(exclusive_steps_queue_in_order_and_say_for_what),
		cmocka_unit_test(exclusive_steps_take_turns_at_memory_too),
		cmocka_unit_test(a_step_ends_alone_by_its_time_limit_or_its_lease),
		cmocka_unit_test(steps_end_with_their_job),
		cmocka_unit_test(aes_is_used_only_if_every_party_has_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
